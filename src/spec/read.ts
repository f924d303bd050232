import { closeSync, openSync, readSync } from 'node:fs';
import { parseDocument } from 'yaml';
import { codeOf, messageOf, UsageError } from '../sys/errors.ts';
import { isObject, type JsonObject } from '../sys/text/json.ts';
import { printable } from '../sys/text/phrases.ts';
import { rememberSource } from './lines.ts';
import { formatProblems } from './problems.ts';
import { findTrap, TOO_DEEP } from './yaml-traps.ts';

const MAX_ANSWERS_BYTES = 1024 * 1024;

const READ_FAILURES: Record<string, string> = {
  ENOENT: 'no such file. Check the path.',
  EISDIR: 'this is a folder. Name a JSON or YAML file.',
  EACCES: 'permission denied.',
};

/** Hints for common YAML mistakes that the parser's own message does not explain. */
const SYNTAX_HINTS: [RegExp, string][] = [
  [/^```/m, ' Remove the Markdown fence around it.'],
  [/^[ \t]*\/[/*]/m, ' Write comments with #.'],
  [/:\u00a0/, ' It has a no-break space after a colon: retype it.'],
];

const NEEDS_QUOTES = /^(?:Unresolved alias|Nested mappings|Plain value cannot|Unexpected scalar)/;

/** Converts a parsed bigint to a number, unless that would lose precision. */
function shrinkIntegers(_key: unknown, value: unknown): unknown {
  return typeof value === 'bigint' && Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

/** A file's text, without a BOM and with every line ending in LF. */
export function decodeText(bytes: Uint8Array, source: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n');
  } catch {
    throw new UsageError(`${source}: this is not UTF-8 text. Save it as UTF-8.`);
  }
}

function notYaml(error: unknown, text: string, source: string): UsageError {
  const said = printable(messageOf(error)).trimEnd();
  const hint = SYNTAX_HINTS.find(([pattern]) => pattern.test(text))?.[1] ?? '';
  const quoting =
    !hint && NEEDS_QUOTES.test(said) ? '\nIf that is a command, a glob or a sentence, put it in single quotes.' : '';
  return new UsageError(`${source}: this is neither JSON nor YAML.${hint} ${said}${quoting}`);
}

/** Reads JSON or YAML: one parser serves both. */
function parseYaml(text: string, source: string): unknown {
  // The parser's own check for repeated keys takes quadratic time, so `findTrap` makes it.
  const document = parseDocument(text, { intAsBigInt: true, uniqueKeys: false });
  const [error] = document.errors;
  if (error?.code === 'RESOURCE_EXHAUSTION') throw new UsageError(`${source}: this ${TOO_DEEP}`);
  if (error) throw notYaml(error, text, source);
  const trap = findTrap(document, text);
  if (trap) throw new UsageError(printable(formatProblems(source, [trap])));
  try {
    return document.toJS({ reviver: shrinkIntegers });
  } catch (cause) {
    throw notYaml(cause, text, source);
  }
}

export function requireWithinLimit(bytes: number, source: string): void {
  if (bytes > MAX_ANSWERS_BYTES)
    throw new UsageError(`${source}: answers are limited to 1 MiB. Move long commands into scripts.`);
}

export function parseAnswers(bytes: Uint8Array, source: string): JsonObject {
  requireWithinLimit(bytes.length, source);
  const text = decodeText(bytes, source);
  const answers = parseYaml(text, source) ?? {};
  if (isObject(answers)) {
    rememberSource(answers, text);
    return answers;
  }
  throw new UsageError(`${source}: answers must be an object of fields, such as {"loop_name": "Fix lint"}.`);
}

export function readAnswersFile(path: string): JsonObject {
  // One byte past the limit is enough to refuse a file of any size.
  const bytes = Buffer.allocUnsafe(MAX_ANSWERS_BYTES + 1);
  let length = 0;
  try {
    const file = openSync(path, 'r');
    for (let read = 1; read > 0; length += read) read = readSync(file, bytes, length, bytes.length - length, null);
    closeSync(file);
  } catch (error) {
    throw new UsageError(`${path}: ${READ_FAILURES[codeOf(error) ?? ''] ?? messageOf(error)}`);
  }
  return parseAnswers(bytes.subarray(0, length), path);
}

export async function readAnswersStream(stream: AsyncIterable<Buffer>, source: string): Promise<JsonObject> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of stream) {
    chunks.push(chunk);
    length += chunk.length;
    if (length > MAX_ANSWERS_BYTES) break;
  }
  return parseAnswers(Buffer.concat(chunks), source);
}
