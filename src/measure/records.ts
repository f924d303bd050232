import { isUtf8 } from 'node:buffer';
import { isLineKey } from '../state/identity.ts';
import { messageOf } from '../sys/errors.ts';
import { isObject, type JsonObject, parseJson, toJson, valueAt } from '../sys/text/json.ts';
import { oneLine } from '../sys/text/phrases.ts';

/** Output that cannot be read as records. The message continues "The command …". */
export class UnreadableOutput extends Error {}

/** Within what jq reads, and far within what the stack holds. */
const MAX_DEPTH = 200;

const QUOTE = 0x22;
const BACKSLASH = 0x5c;

/** The end of the JSON value that starts at `start`. Only brackets and strings matter; the parser checks the rest. */
function endOfValue(text: string, start: number): number {
  let depth = 0;
  for (let at = start; at < text.length; at++) {
    const character = text[at];
    if (character === '"') {
      for (at++; at < text.length && text.charCodeAt(at) !== QUOTE; at++) if (text.charCodeAt(at) === BACKSLASH) at++;
    } else if (character === '{' || character === '[') {
      if (++depth > MAX_DEPTH)
        throw new UnreadableOutput(
          `printed JSON that is too deep (past ${MAX_DEPTH} levels).\nAsk it for fewer fields.`,
        );
    } else if (character === '}' || character === ']') {
      if (--depth <= 0) return at + 1;
    } else if (depth === 0 && character === '\n') return at;
  }
  return text.length;
}

const NOT_JSON = 'Ask it for JSON, or set target_identity_key to "line" to take each line as a target.';

/** Each of the JSON values that stand back to back in `text`. `fixForText` is the advice if there is plain text. */
export function* jsonValues(text: string, fixForText = NOT_JSON): Generator<unknown> {
  const nonBlank = /[^ \t\r\n]/g;
  for (let start = nonBlank.exec(text)?.index; start !== undefined; start = nonBlank.exec(text)?.index) {
    nonBlank.lastIndex = endOfValue(text, start);
    const source = text.slice(start, nonBlank.lastIndex);
    let value: unknown;
    try {
      value = parseJson(source);
    } catch (error) {
      const fix = /^[[{]/.test(source)
        ? 'It may have been cut short, or mixed with log lines: send those to stderr.'
        : fixForText;
      throw new UnreadableOutput(
        `printed something that is not JSON (${oneLine(messageOf(error), 80)}): ${oneLine(source.slice(0, 200), 120)}\n${fix}`,
      );
    }
    yield value;
  }
}

/** Names under which APIs put a complaint. The driver gives the same pattern to jq. */
export const ERROR_FIELDS = /^(err|errors?|error_?(code|description|messages?)|message|msg|detail)$/i;

/** `{"message": "Bad credentials", "details": []}` has the shape of a wrapper, and must not read as "no targets". */
function reportsError(object: JsonObject): boolean {
  if (object.ok === false || object.success === false || object.status === 'error') return true;
  return Object.entries(object).some(([name, value]) => ERROR_FIELDS.test(name) && Boolean(value));
}

/** The array that an object without the key wraps, if it wraps exactly one. */
function wrappedArray(value: unknown, key: string[]): unknown[] | undefined {
  if (!isObject(value) || key.some((path) => valueAt(value, path) !== undefined)) return undefined;
  const arrays = Object.values(value).filter(Array.isArray);
  return arrays.length === 1 && !reportsError(value) ? arrays[0] : undefined;
}

function selected(page: unknown, select: string): unknown[] {
  const records = valueAt(page, select);
  if (Array.isArray(records)) return records;
  if (records === undefined && Array.isArray(page)) return page.flatMap((inner) => selected(inner, select));
  throw new UnreadableOutput(
    `printed no array at "${select}": ${oneLine(toJson(page), 120)}\nCheck select against its output.`,
  );
}

function recordsIn(value: unknown, key: string[], select: string | undefined): unknown[] {
  if (select) return selected(value, select);
  // Only a value at the top may be a wrapper. Inside an array, an object without the key is a broken record.
  return Array.isArray(value) ? value.flat() : (wrappedArray(value, key) ?? [value]);
}

/** The records in one command's output. With no key yet, as in a trial, an object with one array is a wrapper. */
export function* readRecords(text: string, key: string[], select?: string): Generator<unknown> {
  if (isLineKey(key)) {
    for (const [raw] of text.matchAll(/[^\r\n]+/g)) {
      // Any line may have a BOM when files were joined.
      const line = raw.replace(/^\uFEFF/, '');
      if (/[^ \t]/.test(line)) yield { line };
    }
  } else {
    for (const value of jsonValues(text)) yield* recordsIn(value, key, select);
  }
}

/** A command's output as text. Bytes that are not UTF-8 are replaced, since a tool may quote a file in any encoding. */
export function decodeOutput(bytes: Uint8Array): string {
  // In UTF-16, one of the first four bytes is a NUL, with or without a byte order mark.
  if (bytes.subarray(0, 4).includes(0))
    throw new UnreadableOutput(
      'gave UTF-16 or binary data, and not UTF-8.\nConvert it, as with "| iconv -f UTF-16 -t UTF-8".',
    );
  return new TextDecoder().decode(bytes);
}

/** Two ids that differ only in such bytes would become one. */
export function requireUtf8Name(name: string, output: Uint8Array): void {
  if (name.includes('\uFFFD') && !isUtf8(output))
    throw new UnreadableOutput(
      `printed a name that is not UTF-8: ${oneLine(name, 120)}\nConvert its output, as with "| iconv -f LATIN1 -t UTF-8".`,
    );
}
