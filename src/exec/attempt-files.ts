import { closeSync, constants, existsSync, ftruncateSync, mkdirSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cannotWrite } from '../files/append-file.ts';
import type { Assignment } from '../journal/attempt.ts';
import { toJson } from '../text/json.ts';
import type { Variables } from './command.ts';
import { workspace } from './workspace.ts';

/** The files and variables through which one command learns of its target and reports back. */
export interface AttemptFiles {
  folder: string;
  resultFile: string;
  env: Variables;
}

export const DESK_PREFIX = 'desk-';
export const RESULT_FILE = 'result.json';

// Desks are reused, because making and removing a folder would cost as much as an empty attempt.
let pool = { parent: '', made: 0, free: [] as string[] };

function takeFolder(): string {
  const parent = workspace().folder;
  if (pool.parent !== parent) pool = { parent, made: 0, free: [] };
  const free = pool.free.pop();
  if (free) return free;
  const folder = join(parent, DESK_PREFIX + ++pool.made);
  mkdirSync(folder);
  return folder;
}

/** Truncating a file to nothing first makes ext4 write it to disk at once, which is slow and here needless. */
function overwrite(path: string, text: string): string {
  try {
    const file = openSync(path, constants.O_WRONLY | constants.O_CREAT);
    writeFileSync(file, text);
    ftruncateSync(file, Buffer.byteLength(text));
    closeSync(file);
    return path;
  } catch (error) {
    throw cannotWrite(path, error);
  }
}

export async function withAttemptFiles<Result>(
  assignment: Assignment,
  use: (desk: AttemptFiles) => Promise<Result>,
): Promise<Result> {
  const folder = takeFolder();
  const { free } = pool;
  const resultFile = `${folder}/${RESULT_FILE}`;
  const env = {
    LOOP_TARGET_ID: assignment.target.id,
    LOOP_TARGET_FILE: overwrite(`${folder}/target.json`, `${toJson(assignment.target.record)}\n`),
    LOOP_ROUND: String(assignment.round),
    LOOP_ATTEMPT: String(assignment.number),
    LOOP_WRITE_MODE: assignment.writeMode,
    LOOP_STATE_FILE: assignment.stateFile,
    LOOP_EVIDENCE_FILE: overwrite(`${folder}/evidence.md`, assignment.evidence),
    LOOP_RESULT_FILE: resultFile,
  };
  try {
    return await use({ folder, resultFile, env });
  } finally {
    if (existsSync(resultFile)) rmSync(resultFile, { recursive: true });
    free.push(folder);
  }
}
