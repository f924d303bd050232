import { jsonValues, UnreadableOutput } from '../../../measure/records.ts';
import { toJson, valueAt } from '../../../sys/text/json.ts';
import { oneLine } from '../../../sys/text/phrases.ts';
import { linesOf } from '../command.ts';
import type { StepContext } from '../context.ts';
import { StepFailure } from '../result.ts';
import { type CsvOptions, readCsv } from './csv.ts';

export const FORMATS = ['json', 'jsonl', 'csv', 'lines'] as const;
export type Format = (typeof FORMATS)[number];

export interface ReadOptions extends CsvOptions {
  format: Format;
  select?: string;
}

export function formatOfFile(name: string): Format {
  const extension = name.toLowerCase().split('.').at(-1)?.replace('ndjson', 'jsonl').replace('tsv', 'csv');
  return FORMATS.find((format) => format === extension) ?? 'lines';
}

/** Whether `text` starts with a whole JSON list or object. A file named `[id].tsx` does not. */
export function startsWithJson(text: string): boolean {
  try {
    return /^\s*[[{]/.test(text) && !jsonValues(text).next().done;
  } catch {
    return false;
  }
}

function valuesIn(text: string, origin: string): unknown[] {
  try {
    return [...jsonValues(text)];
  } catch (error) {
    if (!(error instanceof UnreadableOutput)) throw error;
    const [cause] = /\(.*/.exec(error.message) ?? [];
    throw new StepFailure(`${origin} is not JSON`, `Mend it, or set format. It cannot be read here ${cause}`);
  }
}

function listIn(page: unknown, select: string | undefined, origin: string): unknown[] {
  const list = select ? valueAt(page, select) : page;
  if (Array.isArray(list)) return list;
  const fix = select ? 'Check select.' : 'Use select to name the list in it, or format: jsonl for one item a value.';
  throw new StepFailure(
    `${origin} has no list${select ? ` at ${select}` : ''}`,
    `It is ${oneLine(toJson(page), 200)}. ${fix}`,
  );
}

/** The items in a source's text. `origin` names the source in messages. */
function readItems(text: string, { format, select, ...csv }: ReadOptions, origin: string): unknown[] {
  if (format === 'lines') return linesOf(text);
  if (format === 'csv') return readCsv(text, csv, origin);
  const values = valuesIn(text, origin);
  if (format === 'jsonl' && !select) return values;
  if (format === 'json' && values.length === 0)
    throw new StepFailure(`${origin} is empty`, 'An empty list is written [].');
  return values.flatMap((page) => listIn(page, select, origin));
}

/** The same in a step. A failure quotes the masked text, since a secret that is cut short could no longer be masked. */
export function itemsIn({ stage }: StepContext, text: string, options: ReadOptions, origin: string): unknown[] {
  try {
    return readItems(text, options, origin);
  } catch (error) {
    readItems(stage.redact(text), options, origin);
    throw error;
  }
}

export function decode(bytes: Uint8Array, origin: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new StepFailure(`${origin} is not UTF-8`, `Save ${origin} as UTF-8. A spreadsheet calls that "CSV UTF-8".`);
  }
}
