import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { EXIT } from '../../errors.ts';
import { workspace } from '../../shell/workspace.ts';
import type { Ending } from '../record/events.ts';
import type { Run } from './run.ts';
import { survey } from './survey.ts';
import { addTrailRow } from './trail-rows.ts';

/** A diagnostic run judges as any other does, but on a copy of the ledger that it then throws away. */
export function copyOfLedger(path: string): string {
  const copy = join(workspace().folder, `ledger-${performance.now()}.jsonl`);
  writeFileSync(copy, existsSync(path) ? readFileSync(path) : '');
  return copy;
}

/** Looks once, and starts no worker. */
export async function runDiagnostic(run: Run): Promise<Ending> {
  await survey(run);
  addTrailRow(run, 'diagnostic', 'reported only', 'the write mode is diagnostic_only');
  return { exit: EXIT.done, reason: 'This run only looked: no worker was started.' };
}
