import {
  closeSync,
  constants,
  existsSync,
  ftruncateSync,
  openSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { cannotWrite } from '../../sys/files/append-file.ts';
import { unlessGone } from '../../sys/files/deletable.ts';
import type { Move } from '../../sys/files/relocate.ts';
import { relocateText, relocateValue } from '../../sys/files/relocate.ts';
import type { TempFolder } from '../../sys/processes/temp-folder.ts';
import { toJson } from '../../sys/text/json.ts';
import type { RunWriteMode } from '../schema.ts';
import type { CommandContext } from './context.ts';

export interface AssignedTarget {
  id: string;
  record: unknown;
}

/** What every per-target command is told. Plain data, so it can travel to another machine. */
export interface Assignment {
  /** For a batch, the first of them. */
  target: AssignedTarget;
  /** All the targets, on a rung that has `batch`. */
  batch?: AssignedTarget[];
  /** The first of a batch is named as a single target is, too. */
  namesFirst?: boolean;
  round: number;
  /** Which try this is for the target, counting its failures in earlier runs. */
  number: number;
  writeMode: RunWriteMode;
  stateFile: string;
  /** The evidence and the previous failure, as Markdown. */
  evidence: string;
  /** The checks that a person has waived for this target. */
  waived: string[];
  /** The absolute path of the last change that was refused. */
  patch?: string;
}

export const targetsOf = <Target>({ target, batch }: { target: Target; batch?: Target[] }): Target[] =>
  batch ?? [target];

/** The files through which one command learns of its target and reports back, and the context that names them. */
export interface AttemptFiles {
  folder: string;
  resultFile: string;
  context: CommandContext;
}

export const ATTEMPT_FOLDER_PREFIX = 'attempt-';
export const RESULT_FILE = 'result.json';

/** Truncating a file to nothing first makes ext4 write it to disk at once, which is slow and here needless. */
function overwrite(path: string, text: string | Buffer): string {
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

/** Folders for `AttemptFiles`. They are reused, because making and removing one would cost as much as an empty attempt. */
export class AttemptFolders {
  readonly #temp: TempFolder;
  readonly #free: string[] = [];

  constructor(temp: TempFolder) {
    this.#temp = temp;
  }

  async use<Result>(assignment: Assignment, use: (files: AttemptFiles) => Promise<Result>): Promise<Result> {
    const { target, batch, round, number, writeMode, stateFile, evidence } = assignment;
    const used = this.#free.pop();
    const folder = used && existsSync(used) ? used : this.#temp.newFolder(ATTEMPT_FOLDER_PREFIX);
    const resultFile = `${folder}/${RESULT_FILE}`;
    const context = {
      ...{ round, writeMode, stateFile, resultFile },
      attempt: number,
      ...((assignment.namesFirst || targetsOf(assignment).length === 1) && {
        targetId: target.id,
        targetFile: overwrite(`${folder}/target.json`, `${toJson(target.record)}\n`),
      }),
      ...(batch && {
        batchIds: overwrite(`${folder}/batch-ids`, batch.map(({ id }) => `${id}\0`).join('')),
        batchFile: overwrite(`${folder}/batch.json`, `${toJson(batch.map(({ id, record }) => ({ id, record })))}\n`),
      }),
      evidenceFile: overwrite(`${folder}/evidence.md`, evidence),
      patchFile:
        assignment.patch &&
        overwrite(`${folder}/refused.patch`, unlessGone(() => readFileSync(assignment.patch as string)) ?? ''),
    };
    try {
      return await use({ folder, resultFile, context });
    } finally {
      if (existsSync(resultFile)) rmSync(resultFile, { recursive: true });
      this.#free.push(folder);
    }
  }
}

/** The same assignment for a copy of the project, with its paths leading into the copy. */
export function relocate<Given extends Assignment>(assignment: Given, move: Move): Given {
  const { target, batch, evidence } = assignment;
  const moved = (each: AssignedTarget): AssignedTarget => ({ ...each, record: relocateValue(each.record, move) });
  return { ...assignment, target: moved(target), batch: batch?.map(moved), evidence: relocateText(evidence, move) };
}
