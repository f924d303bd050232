import type { RunWriteMode } from '../schema.ts';

/** What a command can be told through its `LOOP_` variables. */
export interface CommandContext {
  targetId?: string;
  targetFile?: string;
  batchIds?: string;
  batchFile?: string;
  evidenceFile?: string;
  resultFile?: string;
  patchFile?: string;
  round?: number;
  attempt?: number;
  writeMode?: RunWriteMode;
  stateFile?: string;
  stateFolder?: string;
  projectRoot?: string;
  base?: string;
  changedFiles?: string;
  status?: string;
  reason?: string;
  iteration?: number;
  previous?: string;
  /** What steps have saved, by the name that follows `LOOP_VAR_`. */
  saved?: Record<string, string>;
}
