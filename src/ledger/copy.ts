import { readFileSync, writeFileSync } from 'node:fs';
import type { Workspace } from '../exec/workspace.ts';
import { unlessGone } from '../files/deletable.ts';

/** A ledger that may be written to without effect, for whatever must only look. */
export function copyOfLedger(path: string, workspace: Workspace): string {
  const copy = `${workspace.newPath('ledger-')}.jsonl`;
  writeFileSync(copy, unlessGone(() => readFileSync(path)) ?? '');
  return copy;
}
