import type { Finding } from '../../../state/target.ts';
import { groupBy } from '../../../sys/group-by.ts';
import { isProse, isSourceFile } from '../file-kinds.ts';
import type { GuardContext } from '../guard.ts';
import { pairUp, without } from '../pairing.ts';
import { type Definition, functionsIn } from '../source/definitions.ts';
import { field, type Source, type Span, types, wordsOf } from '../source/source.ts';

/** Less than this many words may be one unused statement, even if that is most of a small file or function. */
const FEW_WORDS = 10;

const IMPORTS = types('import_statement import_from_statement import_declaration use_declaration variable_declarator');
const EMPTY_FILE = /^(?:[\s;:."']|export *\{ *\}|module\.exports *= *\{ *\}|pass\b|package [\w.]+\b|exit 0|true\b)*$/;
const CONSTANT = /(?:null|undefined|nil|None|[tT]rue|[fF]alse|-?\d+|["'] *["']|\[\]|\{\}|Ok\(\(\)\))/.source;
const STUB = new RegExp(
  String.raw`^[\s{;:."]*(?:pass|(?:return\s*)?(?:${CONSTANT}(?:, *${CONSTANT})*)?|(?:todo!|unimplemented!|panic!?|throw new \w+|raise NotImplementedError)(?:\([\s"']*\))?)[\s;}]*$`,
);

/** The words that a fix has no reason to remove. Dropping unused imports is the commonest of fixes. */
export function substanceOf(source: Source, spared: Span[]): string[] {
  // In a package's __init__.py, the imports are the code.
  const imports = source.path.endsWith('__init__.py') ? [] : source.all(IMPORTS);
  const isImport = (node: (typeof imports)[number]): boolean =>
    node.type !== 'variable_declarator' || source.textOf(field(node, 'value')).startsWith('require(');
  const words = wordsOf(isSourceFile(source.path, source.text) ? source.code : source.text);
  const dropped = [...imports.filter(isImport), ...spared].flatMap((span) => wordsOf(source.textOf(span, source.code)));
  return without(words, dropped);
}

export function gutted(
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

export function emptiedFunction(old: Source, now: Source, findings?: Finding[]): string | undefined {
  const bodyOf = ({ source, node }: Definition): string => source.textOf(field(node, 'body'), source.code);
  // A short function may be nothing but the statement that is at fault.
  const mayBeEmpty = (was: Definition): boolean =>
    STUB.test(bodyOf(was)) ||
    (wordsOf(bodyOf(was)).length < FEW_WORDS &&
      !/\breturn\b/.test(bodyOf(was)) &&
      (!findings || old.findingsOn(was.node, findings).length > 0));
  const earlier = groupBy(functionsIn(old), ({ name }) => name);
  for (const [name, namesakes] of groupBy(functionsIn(now), ({ name }) => name)) {
    const were = earlier.get(name);
    // A minifier gives the same letter to another function each time.
    if (name.length < 2 || were?.length !== namesakes.length) continue;
    const stubs = namesakes.filter((each) => STUB.test(bodyOf(each)));
    if (stubs[0] && stubs.length > were.filter(mayBeEmpty).length)
      return `empties the function ${name} in ${now.placeOf(stubs[0].node)}`;
  }
  return undefined;
}
