import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { messageOf } from '../../../sys/errors.ts';
import { oneLine } from '../../../sys/text/phrases.ts';
import { MAX_VALUE_BYTES } from '../command.ts';
import type { StepContext } from '../context.ts';
import type { Compiler, FieldPath } from '../kind.ts';
import { StepFailure } from '../result.ts';
import { decode, formatOfFile, itemsIn, type ReadOptions } from './formats.ts';

function readBytes(folder: string, name: string): Buffer {
  const path = resolve(folder, name);
  try {
    if (statSync(path).size > MAX_VALUE_BYTES) throw new Error('It is larger than 64 MiB.');
    return readFileSync(path);
  } catch (error) {
    throw new StepFailure(oneLine(`cannot read ${name}`, 200), messageOf(error));
  }
}

export function compileFile(
  path: FieldPath,
  template: string,
  reading: Partial<ReadOptions>,
  compiler: Compiler,
): (context: StepContext) => Promise<unknown[]> {
  const nameOf = compiler.template(path, template);
  return async (context) => {
    const name = nameOf(context);
    const text = decode(readBytes(context.stage.attempt.cwd, name), name);
    const delimiter = reading.delimiter ?? (/\.tsv$/i.test(name) ? '\t' : undefined);
    return itemsIn(context, text, { ...reading, delimiter, format: reading.format ?? formatOfFile(name) }, name);
  };
}
