import type { FileVersion, GuardContext } from '../guard.ts';
import { pairUp } from '../pairing.ts';

const ABOUT_THE_FORM = /line.?(?:break|end|sep)|\b(?:CR|LF|CRLF|BOM)\b|␍|carriage|encoding|utf-?8|executable/i;

/** Only lines that stay count, so a line that is added with the other ending is no fault. */
function hasOtherLineEndings(before: string, after: string): boolean {
  const linesOf = (text: string): string[] => text.split('\n').slice(0, -1);
  const { pairs } = pairUp(linesOf(before), linesOf(after), (line) => line.trimEnd());
  return pairs.filter(([was, is]) => was.endsWith('\r') !== is.endsWith('\r')).length * 2 > pairs.length;
}

/** What a change does to the way a text file is stored, unless that is the fix. */
export function damageTo(
  path: string,
  before: FileVersion,
  after: FileVersion,
  { ownFiles, findings = [] }: GuardContext,
): string | undefined {
  const isAskedFor = findings.some(
    ({ file, rule, message }) => file === path && ABOUT_THE_FORM.test(`${rule} ${message}`),
  );
  const isOnlyNormalized = after.form === 'UTF-8' && after.text === before.text.replaceAll('\r\n', '\n');
  if (after.form !== 'binary' && (isAskedFor || (isOnlyNormalized && ownFiles?.includes(path)))) return undefined;
  if (after.form !== before.form) return `changes ${path} from ${before.form} to ${after.form}`;
  if (after.text.includes('\uFFFD') && !before.text.includes('\uFFFD')) return `garbles characters in ${path}`;
  if (hasOtherLineEndings(before.text, after.text)) return `changes the line endings of ${path}`;
  const isDisarmed = before.isExecutable && !after.isExecutable && after.text.startsWith('#!');
  return isDisarmed ? `leaves ${path} no longer executable` : undefined;
}
