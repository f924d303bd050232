import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { FORMATS } from '../../measure/formats/built-in.ts';
import type { Metric } from '../../measure/formats/format.ts';
import { readReport } from '../../measure/read-report.ts';
import { readRecords, UnreadableOutput } from '../../measure/records.ts';
import type { FormatName } from '../../spec/formats.ts';
import type { Finding } from '../../state/target.ts';
import { isObject } from '../../sys/text/json.ts';

export interface Recognised {
  format: FormatName;
  findings: Finding[];
  numbers?: Metric[];
}

interface Output {
  text: string;
  stderr: string;
}

const FINDING_FIELDS = new Set(['file', 'line', 'column', 'rule', 'message', 'severity', 'fatal', 'test']);

/** A record with any other field is left a record, since a format would drop that field. */
const isFinding = (record: unknown): boolean =>
  isObject(record) &&
  ('file' in record || 'test' in record) &&
  ('rule' in record || 'message' in record) &&
  Object.keys(record).every((field) => FINDING_FIELDS.has(field));

const isJson = (text: string): boolean => /^\s*[[{]/.test(text);

/** A reader takes more than its own format, such as any empty list. These say whether the output really is that. */
const SIGNS: Record<FormatName, (text: string, findings: Finding[], root: string) => boolean> = {
  sarif: (text) => text.includes('"driver"'),
  eslint: (text) => text.includes('"filePath"'),
  cargo: (text) => text.includes('"build-finished"'),
  pyright: (text) => text.includes('"generalDiagnostics"'),
  lychee: (text) => text.includes('"error_map"'),
  findings: (text, findings) => findings.length > 0 && [...readRecords(text, [])].every(isFinding),
  jest: (text) => text.includes('"assertionResults"'),
  go_test: (text) => text.includes('"Action"'),
  cargo_test: (text) => text.includes('test result: '),
  junit: (text) => !isJson(text),
  tsc: (text, findings) => !isJson(text) && findings.length > 0,
  // `host:8080: down` has the same shape, so most of the files have to exist.
  gnu(text, findings, root) {
    const real = findings.filter(({ file = '' }) => existsSync(resolve(root, file)));
    return !isJson(text) && real.length > findings.length / 2;
  },
  // Records with more fields are a list of things to do.
  metrics: (text) =>
    !isJson(text) ||
    [...readRecords(text, [])].every(
      (record) => isObject(record) && ('median' in record || Object.keys(record).length <= 3),
    ),
};

/** The format that a command printed, with its findings. Undefined for plain records or lines. */
export async function recogniseFormat({ text, stderr }: Output, root: string): Promise<Recognised | undefined> {
  for (const format of Object.keys(SIGNS) as FormatName[]) {
    const reader = await FORMATS[format]();
    const read = (output: string) => readReport(reader, Buffer.from(output), { root });
    // Beside a list on stdout, a located line on stderr is the program's own warning.
    const evidence = reader.readsStderr && !text.trim() ? stderr : text;
    try {
      const { findings, numbers } = await read(evidence);
      if (!SIGNS[format](evidence, findings, root)) continue;
      // Lines such as "job 17" and "job 18" are no measurements.
      if (new Set(numbers.map(({ name }) => name)).size < numbers.length) continue;
      if (numbers.length > 0) return { format, findings, numbers };
      return {
        format,
        findings: reader.readsStderr && stderr ? (await read(`${text}\n${stderr}`)).findings : findings,
      };
    } catch (error) {
      if (!(error instanceof UnreadableOutput)) throw error;
    }
  }
  return undefined;
}
