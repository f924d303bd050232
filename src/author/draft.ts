import { relative } from 'node:path';
import type { Answers } from '../spec/schema.ts';
import { conflictsIn, describeWrites, type LoopFiles, prepareLoop, writeLoopFiles } from './artifacts/loop-files.ts';

export interface Drafted extends LoopFiles {
  /** One sentence for each file that is in the way. If there is any, nothing was written. */
  conflicts: string[];
  /** The doc, the driver and the spec, relative to the current folder. */
  paths: string[];
  /** One line for each file, saying whether it was written. */
  outcome: string;
}

/** Makes a loop's three files from complete answers. A file with other content is replaced only with `force`. */
export function draftLoop(answers: Answers, options: { out: string; force?: boolean; dryRun?: boolean }): Drafted {
  const prepared = prepareLoop(answers, options);
  const inTheWay = options.force ? [] : conflictsIn(prepared);
  const outcome = describeWrites(prepared, options);
  if (inTheWay.length === 0 && !options.dryRun) writeLoopFiles(prepared, options);
  return {
    ...prepared,
    conflicts: inTheWay.map(({ path }) => `${relative('.', path)} exists with other content.`),
    paths: prepared.files.map(({ path }) => relative('.', path)),
    outcome,
  };
}
