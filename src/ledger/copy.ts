import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { workspace } from '../exec/workspace.ts';

let copies = 0;

/** A ledger that may be written to without effect, for whatever must only look. */
export function copyOfLedger(path: string): string {
  const copy = join(workspace().folder, `ledger-${++copies}.jsonl`);
  writeFileSync(copy, existsSync(path) ? readFileSync(path) : '');
  return copy;
}
