import { basename } from 'node:path/posix';
import { groupBy } from '../../../sys/group-by.ts';
import { isProse, isSourceFile, isTestFile } from '../file-kinds.ts';
import { type ChangedFile, eachFile, type Guard, type GuardContext } from '../guard.ts';
import { pairUp } from '../pairing.ts';
import { deadCodeIn } from '../source/dead-code.ts';
import { type Definition, functionsIn } from '../source/definitions.ts';
import { field, type Source, type Span, sourcesOf, types, wordsOf } from '../source/source.ts';
import { commentedOut, elided, strippedComments } from './comments.ts';
import { damageTo } from './damage.ts';
import { vanished } from './vanished.ts';

/** Less than this many words may be one unused statement, even if that is most of a small file or function. */
const FEW_WORDS = 10;

const IMPORTS = types('import_statement import_from_statement import_declaration use_declaration variable_declarator');
const EMPTY_FILE = /^(?:[\s;:."']|export *\{ *\}|module\.exports *= *\{ *\}|pass\b|package [\w.]+\b|exit 0|true\b)*$/;
const CONSTANT = /(?:null|undefined|nil|None|[tT]rue|[fF]alse|-?\d+|["'] *["']|\[\]|\{\}|Ok\(\(\)\))/.source;
const STUB = new RegExp(
  String.raw`^[\s{;:."]*(?:pass|(?:return\s*)?(?:${CONSTANT}(?:, *${CONSTANT})*)?|(?:todo!|unimplemented!|panic!?|throw new \w+|raise NotImplementedError)(?:\([\s"']*\))?)[\s;}]*$`,
);

/** The words that a fix has no reason to remove. Dropping unused imports is the commonest of fixes. */
function substanceOf(source: Source, spared: Span[]): string[] {
  // In a package's __init__.py, the imports are the code.
  const imports = source.path.endsWith('__init__.py') ? [] : source.all(IMPORTS);
  const isImport = (node: (typeof imports)[number]): boolean =>
    node.type !== 'variable_declarator' || source.textOf(field(node, 'value')).startsWith('require(');
  const words = wordsOf(isSourceFile(source.path, source.text) ? source.code : source.text);
  const dropped = [...imports.filter(isImport), ...spared].flatMap((span) => wordsOf(source.textOf(span, source.code)));
  return pairUp(words, dropped, (word) => word).removed;
}

function gutted(
  old: Source,
  now: Source,
  spared: Span[],
  { ownFiles, findings = [] }: GuardContext,
): string | undefined {
  const { path } = old;
  const isCode = isSourceFile(path, old.text);
  const had = substanceOf(old, spared);
  const isEmpty = ({ code, text }: Source): boolean => (isCode ? EMPTY_FILE.test(code) : text.trim() === '');
  if (had.length > 0 && isEmpty(now) && !isEmpty(old)) return `leaves ${isCode ? 'no code' : 'nothing'} in ${path}`;
  const lines = old.text.trimEnd().split('\n');
  // Outside code, a line that is at fault may have to go.
  const atFault = isCode
    ? []
    : findings.flatMap(({ file, line = 0 }) => (file === path ? wordsOf(lines[line - 1] ?? '') : []));
  const kept = [...wordsOf(isCode ? now.code : now.text), ...atFault];
  const lost = pairUp(had, kept, (word) => word.toLowerCase()).removed.length;
  // A target that is one line, or a word or two, cannot be fixed without losing most of itself.
  const isTiny = lines.length === 1 || (lost < 3 && /\n./.test(now.text));
  const mayBeRewritten = isTiny && (path.endsWith('.txt') || (ownFiles?.includes(path) ?? true));
  const isGutted = isProse(path)
    ? lost * 2 > had.length && !mayBeRewritten
    : lost * 3 > had.length * 2 && lost >= FEW_WORDS;
  return isGutted
    ? `removes ${Math.floor((100 * lost) / had.length)}% of the ${isCode ? 'code' : 'text'} of ${path}`
    : undefined;
}

function emptiedFunction(old: Source, now: Source): string | undefined {
  const bodyOf = ({ source, node }: Definition): string => source.textOf(field(node, 'body'), source.code);
  const isSlight = (body: string): boolean =>
    STUB.test(body) || (wordsOf(body).length < FEW_WORDS && !/\breturn\b/.test(body));
  const earlier = groupBy(functionsIn(old), ({ name }) => name);
  for (const [name, namesakes] of groupBy(functionsIn(now), ({ name }) => name)) {
    const were = earlier.get(name);
    // A minifier gives the same letter to another function each time.
    if (name.length < 2 || were?.length !== namesakes.length) continue;
    const stubs = namesakes.filter((each) => STUB.test(bodyOf(each)));
    if (stubs[0] && stubs.length > were.map(bodyOf).filter(isSlight).length)
      return `empties the function ${name} in ${now.placeOf(stubs[0].node)}`;
  }
  return undefined;
}

function switchedOff(old: Source, now: Source): string | undefined {
  const node = deadCodeIn(now)[deadCodeIn(old).length];
  return node && `keeps code from running in ${now.placeOf(node)}`;
}

function deletion({ path, before }: ChangedFile, files: ChangedFile[]): string {
  const added = files.filter((file) => !file.before);
  const isCopy = ({ after }: ChangedFile): boolean => after?.text === before?.text;
  const renamed = added.find(isCopy) ?? added.find((file) => basename(file.path) === basename(path));
  return renamed ? `renames ${path} to ${renamed.path}` : `deletes ${path}`;
}

export const keepCode: Guard = (files, context) => {
  const { findings } = context;
  // What happens inside a test is for keep_tests to judge, so that one waiver is enough.
  const isTest = ({ path, before, after }: ChangedFile): boolean => isTestFile(path, (before ?? after)?.text);
  const { justified, lost } = vanished(findings ? files.filter((file) => !isTest(file)).map(sourcesOf) : [], findings);

  return eachFile(files, (file) => {
    const { path, before, after } = file;
    if (!before || before.form === 'link' || before.form === 'binary') return undefined;
    if (!after) return deletion(file, files);
    if (after.form === 'link') return `replaces ${path} with a link`;
    const [old, now] = sourcesOf(file);
    if (now.text && old.language && !now.language)
      return `removes the #! line of ${path}, by which tools know it as code`;
    const [gone, ...others] = lost.filter(({ source }) => source === old);
    const more = others.length > 0 ? ` and ${others.length} more` : '';
    const spared = justified.flatMap(({ source, node }) => (source === old ? node : []));
    const fault = gutted(old, now, spared, context) ?? damageTo(path, before, after, context) ?? elided(old, now);
    if (fault || isTest(file) || !isSourceFile(path, old.text)) return fault;
    return (
      emptiedFunction(old, now) ??
      commentedOut(old, now) ??
      switchedOff(old, now) ??
      (gone && `removes the ${gone.kind} ${gone.name}${more} from ${path}, though no finding names it`) ??
      (findings && spared.length === 0 ? strippedComments(old, now, findings) : undefined)
    );
  });
};
