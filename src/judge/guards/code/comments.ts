import type { Finding } from '../../../state/target.ts';
import { isSourceFile } from '../file-kinds.ts';
import { pairUp, without } from '../pairing.ts';
import { type Source, type Span, wordsOf } from '../source/source.ts';

/** What a model writes in the place of the part of a file that it did not repeat. */
const ELISION =
  /^\W*(?:the |all |keep )?(?:rest|remainder|existing|remaining|other|everything else)\b.{0,50}\b(?:unchanged|same|omitted|as before|as is|here)\b.{0,15}$|^\W*(?:\.\.\.|…)\W*(?:$|(?:the )?(?:rest|existing|remaining|other|same|unchanged)\b)|^\W*(?:\w+ ){0,3}(?:unchanged|omitted for brevity)\W*$|^\W*rest of (?:the )?\w+\W*$/i;
const MANY_WORDS = 30;

/** The lines of comments, or all lines in a file that is not code, without their delimiters. */
function remarksIn(source: Source): (Span & { line: string })[] {
  const spans = isSourceFile(source.path, source.text) ? source.comments : [{ startIndex: 0, endIndex: Infinity }];
  return spans.flatMap((span) =>
    [...source.textOf(span, source.text).matchAll(/.+/g)].map(({ 0: line, index }) => ({
      line: line.replace(/^\s*(?:\/[/*]+|#+|\*)|\*\/$/g, '').trim(),
      startIndex: span.startIndex + index,
      endIndex: span.startIndex + index,
    })),
  );
}

const addedRemarks = (old: Source, now: Source) => pairUp(remarksIn(old), remarksIn(now), ({ line }) => line).added;

export function elided(old: Source, now: Source): string | undefined {
  const added = addedRemarks(old, now);
  // The last words of a sentence that wraps may read like such a note.
  const isWrapped = ({ line, startIndex }: (typeof added)[number], at: number): boolean =>
    /^[a-z]/.test(line) &&
    /\w$/.test(added[at - 1]?.line ?? '') &&
    now.lineAt(added[at - 1]?.startIndex ?? 0) + 1 === now.lineAt(startIndex);
  const note = added.find((remark, at) => ELISION.test(remark.line) && !isWrapped(remark, at));
  const isCut = note && without(wordsOf(old.code), wordsOf(now.code)).length > 2;
  return isCut ? `puts "${note.line}" in the place of what was in ${now.placeOf(note)}` : undefined;
}

export function commentedOut(old: Source, now: Source): string | undefined {
  const squeezed = (line: string): string => line.replace(/\s+/g, '');
  // A line of a docstring or a template that becomes a comment was no code.
  const codeLines = ({ uncommented, code }: Source): string[] =>
    [...uncommented.matchAll(/\S.*/g)].flatMap(({ 0: line, index }) => (code[index] === line[0] ? squeezed(line) : []));
  const gone = new Set(without(codeLines(old), codeLines(now)));
  const found = addedRemarks(old, now).find(({ line }) => /\w{2}/.test(line) && gone.has(squeezed(line)));
  return found && `comments out code in ${now.placeOf(found)}`;
}

/** A file that is written out afresh often loses all its comments. */
export function strippedComments(old: Source, now: Source, findings: Finding[]): string | undefined {
  if (now.comments.length > 0) return undefined;
  const words = old.comments.flatMap((comment) => wordsOf(old.textOf(comment, old.text)));
  const isLost = words.length >= MANY_WORDS && !old.comments.some((comment) => old.findingsOn(comment, findings)[0]);
  return isLost ? `removes every comment from ${now.path}` : undefined;
}
