import { parse } from 'csv-parse/sync';
import { messageOf } from '../../../sys/errors.ts';
import type { JsonObject } from '../../../sys/text/json.ts';
import { oneLine } from '../../../sys/text/phrases.ts';
import { StepFailure } from '../result.ts';

/** A number, date or street address, an email address, a URL, a path and a UUID. */
const KINDS_OF_VALUE = [/^[+$#-]?\d/, /^\S+@\S+$/, /^\w+:\/\//, /^\S*\/\S*\.\w+$/, /^[\da-f]{8}-[\da-f]{4}-/i];

/** A cell of the first row that is of the same kind as those under it, and so is no column's name. */
function valueInHeader(names: string[], rows: string[][]): string | undefined {
  return names.find((name, column) =>
    KINDS_OF_VALUE.some((kind) => kind.test(name) && rows.every((row) => !row[column] || kind.test(row[column]))),
  );
}

export interface CsvOptions {
  delimiter?: string;
  /** True if the first row is the header whatever it looks like, or the columns' names if there is no header. */
  header?: true | string[];
}

/** What is wrong with the first row as a header, if anything. `rows` are those under it. */
function headerProblem(names: string[], rows: string[][]): string | undefined {
  const [first = ''] = names;
  if (/^sep=/i.test(first)) return 'starts with a "sep=" line. Remove it, and set delimiter.';
  const other = names.length === 1 ? /[;\t|,]/.exec(first)?.[0] : undefined;
  if (other) return `seems to be separated by ${JSON.stringify(other)}. Set delimiter: ${JSON.stringify(other)}.`;
  const repeated = names.find((name, column) => name !== '' && names.indexOf(name) !== column);
  if (repeated) return `has two columns named "${oneLine(repeated, 60)}". Rename one.`;
  const unnamed = rows.reduce(
    (found, row) => (found >= 0 ? found : row.findIndex((cell, column) => cell !== '' && !names[column])),
    -1,
  );
  if (unnamed >= 0)
    return `has values in column ${unnamed + 1}, which has no name. The first row must be the header: remove any title above it, and quote values that hold the delimiter.`;
  const short = rows.find((row) => row.length < names.findLastIndex(Boolean) + 1);
  return short && `has a row with too few values: ${oneLine(short.join(), 80)}. Remove any note under the table.`;
}

/** One object a row, named by the header. Every value stays text, so 007 is not 7. */
export function readCsv(text: string, { delimiter = ',', header: given }: CsvOptions, origin: string): JsonObject[] {
  const refuse = (problem: string): StepFailure => new StepFailure(oneLine(`${origin} ${problem}`, 300));
  const options = {
    delimiter,
    record_delimiter: ['\r\n', '\n', '\r'],
    relax_column_count: true,
    trim: true,
    skip_records_with_empty_values: true,
  };
  let table: string[][];
  try {
    table = parse(text, options);
  } catch (error) {
    throw refuse(
      `is not CSV with ${JSON.stringify(delimiter)} between values. Set delimiter, or mend it: ${messageOf(error)}`,
    );
  }
  const [header, ...rows] = Array.isArray(given) ? [given, ...table] : table;
  if (!header) throw refuse('is empty. It needs at least a header.');
  const names = header.map((name) => name.trim());
  const problem = headerProblem(names, rows);
  if (problem) throw refuse(problem);
  const value = given ? undefined : valueInHeader(names, rows);
  if (value)
    throw refuse(
      `seems to have no header: its first row holds "${oneLine(value, 60)}". Name the columns, as in header: [email, name], or set header: true.`,
    );
  return rows.map((row) => Object.fromEntries(names.flatMap((name, column) => (name ? [[name, row[column]]] : []))));
}
