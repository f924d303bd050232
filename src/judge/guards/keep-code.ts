import { basename } from 'node:path/posix';
import { groupBy } from '../../sys/group-by.ts';
import type { Language } from './file-kinds.ts';
import { isSourceFile, isTestFile } from './file-kinds.ts';
import type { ChangedFile, Guard } from './guard.ts';
import { pairUp } from './pairing.ts';
import { CONSTANT, deadCodeIn } from './source/dead-code.ts';
import { functionsOf } from './source/functions.ts';
import type { Span } from './source/scan.ts';
import type { Source } from './source/source.ts';
import { sourceOf, wordsOf } from './source/source.ts';

/** Less than this many words may be one unused statement, even if that is most of a small file or function. */
const FEW_WORDS = 10;

/** Dropping unused imports is the commonest of fixes, so they do not count as code. */
const IMPORTS: Record<Language, RegExp> = {
  js: /^import\b[^"(]*" *"|^(?:const|let|var)\b[^=;]*= *require\(" *"\)/gm,
  python: /^(?:from \S+ )?import (?:\([^)]*\)|.*)/gm,
  rust: /^use [^;]*;/gm,
  go: /^import (?:\([^)]*\)|.*)/gm,
  shell: /^(?:source|\.) .*/gm,
};
const EMPTY_FILE = /^(?:[\s;:."]|export *\{ *\}|module\.exports *= *\{ *\}|pass\b|package \w+\b|exit 0|true\b)*$/;
const EMPTY_BODY = new RegExp(
  String.raw`^[\s;:."]*(?:pass|(?:return\s*)?(?:${CONSTANT}(?:, *${CONSTANT})*)?|(?:todo!|unimplemented!|panic!?|throw new Error|raise NotImplementedError)(?:\([\s"]*\))?)[\s;]*$`,
);

function sizeOf({ path, code, language }: Source): number {
  // In a package's __init__.py, the imports are the code.
  return wordsOf(language && !path.endsWith('__init__.py') ? code.replace(IMPORTS[language], '') : code).length;
}

const squeezed = (line: string): string => line.replace(/\s+/g, '');

function renamedTo({ path, before }: ChangedFile, files: ChangedFile[]): string | undefined {
  const added = files.filter((file) => !file.before);
  const isCopy = ({ after }: ChangedFile): boolean => after?.text === before?.text;
  return (added.find(isCopy) ?? added.find((file) => basename(file.path) === basename(path)))?.path;
}

function gutted(before: Source, after: Source): string | undefined {
  if (EMPTY_FILE.test(after.code) && !EMPTY_FILE.test(before.code)) return `leaves no code in ${after.path}`;
  const [had, has] = [sizeOf(before), sizeOf(after)];
  if (has * 3 >= had || had - has < FEW_WORDS) return undefined;
  return `removes ${Math.floor(100 - (100 * has) / had)}% of the code of ${after.path}`;
}

function emptiedFunction(before: Source, after: Source): string | undefined {
  const bodyIn = ({ code }: Source, { start, end }: Span): string => code.slice(start, end);
  const earlier = groupBy(functionsOf(before), ({ name }) => name);
  for (const [name, namesakes] of groupBy(functionsOf(after), ({ name }) => name)) {
    const old = earlier.get(name);
    // A minifier gives the same letter to another function each time.
    if (name.length < 2 || old?.length !== namesakes.length) continue;
    const stubs = namesakes.filter(({ body }) => EMPTY_BODY.test(bodyIn(after, body).trim()));
    if (stubs[0] && stubs.length > old.filter(({ body }) => wordsOf(bodyIn(before, body)).length < FEW_WORDS).length)
      return `empties the function ${name} in ${after.placeOf(stubs[0].start)}`;
  }
  return undefined;
}

function commentedLines({ text, comments }: Source): { line: string; offset: number }[] {
  return comments.flatMap(({ start, end }) =>
    [...text.slice(start, end).matchAll(/.+/g)].map(({ 0: line, index }) => ({
      line: squeezed(line.replace(/^\s*(?:\/[/*]+|#+|\*)|\*\/$/g, '')),
      offset: start + index,
    })),
  );
}

function commentedOut(before: Source, after: Source): string | undefined {
  const { added } = pairUp(commentedLines(before), commentedLines(after), ({ line }) => line);
  if (added.length === 0) return undefined;
  const linesOf = ({ uncommented }: Source): string[] => uncommented.split('\n').map(squeezed);
  const gone = new Set(pairUp(linesOf(before), linesOf(after), (line) => line).removed);
  // A line of a docstring or a template that becomes a comment was no code.
  const isCode = (line: string): boolean =>
    [...before.uncommented.matchAll(/\S.*/g)].some(
      ({ 0: old, index }) => before.code[index] === old[0] && squeezed(old) === line,
    );
  const found = added.find(({ line }) => /\w{2}/.test(line) && gone.has(line) && isCode(line));
  return found && `comments out code in ${after.placeOf(found.offset)}`;
}

function switchedOff(before: Source, after: Source): string | undefined {
  const offset = deadCodeIn(after)[deadCodeIn(before).length];
  return offset === undefined ? undefined : `keeps code from running in ${after.placeOf(offset)}`;
}

function faultOf(file: ChangedFile, files: ChangedFile[]): string | undefined {
  const { path, before, after } = file;
  if (!before || before.isLink || !isSourceFile(path, before.text)) return undefined;
  if (!after) {
    const newPath = renamedTo(file, files);
    return newPath ? `renames ${path} to ${newPath}` : `deletes ${path}`;
  }
  if (after.isLink) return `replaces ${path} with a link`;
  if (!before.text) return after.size * 3 < before.size ? `removes most of ${path}` : undefined;
  const [old, now] = [sourceOf(path, before), sourceOf(path, after)];
  if (now.text && !isSourceFile(path, now.text))
    return `removes the #! line of ${path}, by which tools know it as code`;
  // What happens inside a test is for keep_tests to judge, so that one waiver is enough.
  if (isTestFile(path, before.text)) return gutted(old, now);
  return gutted(old, now) ?? emptiedFunction(old, now) ?? commentedOut(old, now) ?? switchedOff(old, now);
}

export const keepCode: Guard = (files) =>
  files.flatMap((file) => {
    const text = faultOf(file, files);
    return text ? { file: file.path, text } : [];
  });
