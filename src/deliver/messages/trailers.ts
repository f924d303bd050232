import { oneLine } from '../../sys/text/phrases.ts';

/** commitlint's usual limit for a line. */
export const MAX_LINE = 100;

export const TRAILER = {
  loop: 'Loop',
  run: 'Loop-Run',
  target: 'Loop-Target',
  /** Who made the change, with `takeover`. */
  person: 'Loop-Person',
  waived: 'Loop-Waived',
  /** The branch that a loop's own branch started from. */
  base: 'Loop-Base',
  /** The tree that passed the gates. A commit that a person has amended no longer has it. */
  verified: 'Loop-Verified',
  /** A failing head or a review that the commit answers. */
  repairs: 'Loop-Repairs',
  reverts: 'Loop-Reverts',
} as const;

export type Trailer = [name: (typeof TRAILER)[keyof typeof TRAILER], value: string];

/** What a forge acts on anywhere in a message: words that close an issue, and marks that skip CI. */
const ACTIVE_TEXT =
  /\b(?:clos|fix|resolv|implement)\w*:?\s+(?:issues?\s+)?(?:[\w./-]*#\d|gh-\d|https?:)|\[[^[\]]*\b(?:skip|no)[ _-](?:ci|actions)\b|\[(?:ci|actions)[ _-]skip|\*{3}NO_CI|skip-checks:/gi;

export const isInert = (text: string): boolean => text.search(ACTIVE_TEXT) < 0;

/** A value that a forge would act on is written as a JSON string, with the first character of those words escaped. */
function inert(value: string): string {
  const escaped = (text: string): string => `\\u${text.charCodeAt(0).toString(16).padStart(4, '0')}${text.slice(1)}`;
  return isInert(value) ? value : JSON.stringify(value).replace(ACTIVE_TEXT, escaped);
}

const ESCAPED_VALUE = /^(?=.*\\u00)"(?:[^"\\\p{Cc}]|\\["\\]|\\u[\da-f]{4})*"$/u;

const original = (value: string): string => (ESCAPED_VALUE.test(value) ? JSON.parse(value) : value);

/** A long one goes on in indented lines, as git allows. */
export function formatTrailer([name, value]: Trailer): string {
  return (`${name}: ${inert(oneLine(value))}`.match(new RegExp(`.{1,${MAX_LINE - 1}}`, 'gu')) ?? []).join('\n ');
}

/** The values of one trailer, from a message's last paragraph. */
export function trailersIn(message: string, name: Trailer[0]): string[] {
  const lines = (message.trimEnd().split('\n\n').at(-1) ?? '').replaceAll('\n ', '').split('\n');
  return lines.filter((line) => line.startsWith(`${name}: `)).map((line) => original(line.slice(name.length + 2)));
}

/** The same message, saying that `tree` is what passed the gates. */
export function withVerified(message: string, tree: string): string {
  const others = message.trimEnd().replace(new RegExp(`\\n${TRAILER.verified}: \\w+`), '');
  return `${others}\n${formatTrailer([TRAILER.verified, tree])}`;
}
