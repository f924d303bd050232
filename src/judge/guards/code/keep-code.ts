import { basename } from 'node:path/posix';
import type { Finding } from '../../../state/target.ts';
import { groupBy } from '../../../sys/group-by.ts';
import { isSourceFile, isTestFile } from '../file-kinds.ts';
import { type ChangedFile, eachFile, type Guard } from '../guard.ts';
import { pairUp } from '../pairing.ts';
import { deadCodeIn } from '../source/dead-code.ts';
import { type Source, type Span, sourcesOf, spanOf } from '../source/source.ts';
import { commentedOut, elided, strippedComments } from './comments.ts';
import { damageTo } from './damage.ts';
import { emptiedFunction, gutted, substanceOf } from './gutting.ts';
import { vanished } from './vanished.ts';

function switchedOff(old: Source, now: Source): string | undefined {
  const node = deadCodeIn(now)[deadCodeIn(old).length];
  return node && `keeps code from running in ${now.placeOf(node)}`;
}

/** Code that goes from TypeScript to JavaScript is no longer checked, so it does not count as moved. */
const keyOf = ({ path }: Source, line = ''): string => `${/\.[cm]?tsx?$/i.test(path)} ${line.trim()}`;

const linesOf = (source: Source): (Span & { line: string })[] =>
  [...source.uncommented.matchAll(/\S.*/g)].map((match) => ({ ...spanOf(match), line: keyOf(source, match[0]) }));

/** The lines that went to another file. A move that takes a finding along may be to where the tool does not look. */
function movedOut(old: Source, now: Source, newLines: Set<string>, findings: Finding[] = []): Span[] {
  const moved = pairUp(linesOf(old), linesOf(now), ({ line }) => line).removed.filter(({ line }) => newLines.has(line));
  const lines = old.uncommented.split('\n');
  const takesFinding = findings.some(
    ({ file, line }) => file === old.path && (!line || newLines.has(keyOf(old, lines[line - 1]))),
  );
  return takesFinding ? [] : moved;
}

function deletion({ path, before }: ChangedFile, files: ChangedFile[]): string {
  const added = files.filter((file) => !file.before);
  const isCopy = ({ after }: ChangedFile): boolean => after?.text === before?.text;
  const renamed = added.find(isCopy) ?? added.find((file) => basename(file.path) === basename(path));
  return renamed ? `renames ${path} to ${renamed.path}` : `deletes ${path}`;
}

export const keepCode: Guard = (files, { ownFiles, findings: all, improvesNumber }) => {
  const byFile = all && groupBy(all, ({ file }) => file);
  // What happens inside a test is for keep_tests to judge, so that one waiver is enough.
  const isTest = ({ path, before, after }: ChangedFile): boolean => isTestFile(path, (before ?? after)?.text);
  const product = all ? files.filter((file) => !isTest(file)).map(sourcesOf) : [];
  const { needless, lost, carried } = vanished(product, all);
  const newLines = new Set(
    product
      .flatMap(([old, now]) => (now.root ? pairUp(linesOf(old), linesOf(now), ({ line }) => line).added : []))
      .map(({ line }) => line),
  );

  return eachFile(files, (file) => {
    const { path, before, after } = file;
    if (!before || before.form === 'link' || before.form === 'binary') return undefined;
    if (after?.form === 'link') return `replaces ${path} with a link`;
    const [old, now] = sourcesOf(file);
    if (now.text && old.language && !now.language)
      return `removes the #! line of ${path}, by which tools know it as code`;
    const findings = byFile && (byFile.get(path) ?? []);
    const context = { ownFiles, findings };
    const [gone, ...others] = lost.filter(({ source }) => source === old);
    const more = others.length > 0 ? ` and ${others.length} more` : '';
    const spared = [
      ...needless.flatMap(({ source, node }) => (source === old ? node : [])),
      ...movedOut(old, now, newLines, findings),
    ];
    if (!after) {
      // A file of code that has no finding may be renamed, or merged into others. For a number, that may be to where nothing counts it.
      const mayGo = old.root && !isTest(file) && !gone && findings?.every((finding) => finding.file !== path);
      const isMoved = mayGo && substanceOf(old, spared).length * 3 < substanceOf(old, []).length;
      return isMoved && !improvesNumber ? undefined : deletion(file, files);
    }
    const moved = carried.find(({ source }) => source === old);
    const fault = gutted(old, now, spared, context) ?? damageTo(path, before, after, context) ?? elided(old, now);
    if (fault || isTest(file) || !isSourceFile(path, old.text)) return fault;
    return (
      emptiedFunction(old, now, findings) ??
      commentedOut(old, now) ??
      switchedOff(old, now) ??
      (gone && `removes the ${gone.kind} ${gone.name}${more} from ${path}, though no finding names it`) ??
      (moved && `moves the ${moved.kind} ${moved.name} out of ${path}, with its finding unfixed`) ??
      (findings && spared.length === 0 ? strippedComments(old, now, findings) : undefined)
    );
  });
};
