import * as z from 'zod';
import { choice, strictObject, text } from '../../../spec/primitives.ts';
import { toJson } from '../../../sys/text/json.ts';
import { oneLine } from '../../../sys/text/phrases.ts';
import type { StepContext } from '../context.ts';
import { warnIfLong } from '../iterate.ts';
import { type Compiler, cel } from '../kind.ts';
import { StepFailure, success } from '../result.ts';
import { ifGiven, shown } from '../wording.ts';
import { compileFile } from './file.ts';
import { FORMATS, itemsIn, startsWithJson } from './formats.ts';
import { compileRequest, httpSchema } from './http.ts';

const MAX_ITEMS = 100_000;
const PATH = ['for_each', 'in'];
const ORIGINS = ['expr', 'range', 'run', 'file', 'http'] as const;

const described = strictObject({
  expr: cel,
  range: z.array(z.int()).min(2, 'needs a start and an end.').max(3, 'takes a start, an end and a step.'),
  run: text,
  file: text,
  http: httpSchema,
  format: choice(FORMATS),
  select: text,
  delimiter: z.string().min(1, 'is empty.'),
  header: z.union([z.literal(true, 'must be true, or a list of names.'), z.array(text).min(1, 'needs a name.')]),
}).partial();

export const sourceSchema = z.union([z.array(z.unknown()).max(MAX_ITEMS, 'has more than 100,000 items.'), described]);

type SourceFields = z.output<typeof described>;
type Source = (context: StepContext) => Promise<unknown[]>;

function rangeSource([start = 0, end = 0, step = 1]: number[], compiler: Compiler): Source {
  const length = Math.max(0, Math.ceil((end - start) / step));
  if (step === 0) compiler.error([...PATH, 'range'], 'has a step of 0, so it would never end.');
  else if (length > MAX_ITEMS) compiler.error([...PATH, 'range'], 'has more than 100,000 items.');
  else if (length === 0)
    compiler.warn([...PATH, 'range'], 'is empty. Its end is left out, and counting down needs a negative step.');
  else warnIfLong([...PATH, 'range'], length, compiler);
  return async () => Array.from({ length }, (_, index) => start + index * step);
}

function expressionSource(source: string, compiler: Compiler): Source {
  const evaluate = compiler.expression([...PATH, 'expr'], source);
  return async (context) => {
    const items = evaluate(context);
    if (Array.isArray(items)) return items;
    throw new StepFailure(
      oneLine(`${source} is not a list`, 200),
      `It is ${oneLine(toJson(items), 200)}. A run step needs parse: json or parse: lines.`,
    );
  };
}

function commandSource(command: string, reading: SourceFields, compiler: Compiler): Source {
  compiler.command([...PATH, 'run'], command);
  return async (context) => {
    const { ok, value, symptom = '', detail } = await context.shell(command, { parse: 'text' });
    if (!ok) throw new StepFailure(symptom, detail);
    const output = String(value);
    const format = reading.format ?? (startsWithJson(output) ? 'json' : 'lines');
    return itemsIn(context, output, { ...reading, format }, "the command's output");
  };
}

function externalSource(source: SourceFields, compiler: Compiler): Source {
  if (source.file !== undefined) return compileFile([...PATH, 'file'], source.file, source, compiler);
  if (source.http === undefined) return commandSource(source.run ?? '', source, compiler);
  const { origin, pages } = compileRequest([...PATH, 'http'], source.http, compiler);
  return async (context) =>
    (await pages(context)).flatMap((page) =>
      itemsIn(context, page, { ...source, format: source.format ?? 'json' }, origin),
    );
}

function withinLimit(source: Source): Source {
  return async (context) => {
    const items = await source(context);
    if (items.length > MAX_ITEMS) throw new StepFailure('more than 100,000 items');
    return items;
  };
}

/** Saves a source's items in the journal, so that a resumed loop goes through the same ones. */
function journalled(source: Source): Source {
  return async (context) => {
    const fetched = await context.once('items', () =>
      source(context).then(success, (error: unknown) =>
        error instanceof StepFailure ? error.result : Promise.reject(error),
      ),
    );
    if (fetched.ok) return fetched.value as unknown[];
    context.stage.attempt.log(`${fetched.detail}\n`);
    throw new StepFailure(fetched.symptom ?? '', fetched.detail);
  };
}

/** Reports reading options that this kind of source would ignore. */
function validateReading({ expr, range, format, select, delimiter, header }: SourceFields, compiler: Compiler): void {
  if (format && (expr || range))
    compiler.error(PATH, 'takes format, select and delimiter only with run, file or http.');
  else if (select && (format === 'csv' || format === 'lines')) compiler.error([...PATH, 'select'], 'is for JSON only.');
  else if ((delimiter || header) && format !== 'csv')
    compiler.error([...PATH, delimiter ? 'delimiter' : 'header'], 'is for CSV only.');
}

export function describeSource(source: z.input<typeof sourceSchema>): string {
  if (Array.isArray(source))
    return `each of ${source.length <= 10 ? source.map(shown).join(', ') : `${source.length} listed items`}`;
  const { expr, range, run, file, http, select } = source;
  const at = ifGiven(select, ` at ${shown(select)}`);
  if (range)
    return `each number from ${range[0]} to just short of ${range[1]}${ifGiven(range[2], `, in steps of ${range[2]}`)}`;
  if (http) return `each item${at} in the reply from ${shown(typeof http === 'string' ? http : http.url)}`;
  return run ? `each item${at} that ${shown(run)} prints` : `each item${at} in ${shown(file ?? expr)}`;
}

export function compileSource(source: z.output<typeof sourceSchema>, compiler: Compiler): Source {
  if (Array.isArray(source)) return async () => source;
  if (ORIGINS.filter((origin) => source[origin] !== undefined).length !== 1) {
    compiler.error(PATH, `must be a list, or have exactly one of ${ORIGINS.join(', ')}.`);
  }
  const format = source.format ?? (source.select ? 'json' : source.delimiter || source.header ? 'csv' : undefined);
  validateReading({ ...source, format }, compiler);
  if (source.range) return rangeSource(source.range, compiler);
  return source.expr === undefined
    ? journalled(withinLimit(externalSource({ ...source, format }, compiler)))
    : withinLimit(expressionSource(source.expr, compiler));
}
