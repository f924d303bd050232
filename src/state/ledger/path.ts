import { resolve } from 'node:path';
import { stateFileOf } from '../../spec/defaults.ts';
import type { Loop } from '../../spec/loop.ts';
import { requireOneRepository } from '../../spec/repositories.ts';

export interface LedgerChoice {
  /** A ledger to use instead of the loop's own, relative to `cwd`. */
  stateFile?: string;
  /** The default is the current folder. */
  cwd?: string;
}

/** The absolute path of the ledger. The spec's own `state_file` is relative to the root. */
export function ledgerPathOf(loop: Loop, { stateFile, cwd = '.' }: LedgerChoice = {}): string {
  requireOneRepository(loop);
  return stateFile ? resolve(cwd, stateFile) : resolve(loop.root, stateFileOf(loop.spec));
}
