import { readFileSync, statSync, writeFileSync } from 'node:fs';
import type { CommandContext } from '../../spec/commands/context.ts';
import type { CommandRunner } from '../../spec/commands/runner.ts';
import { unlessGone } from '../../sys/files/deletable.ts';
import { removeTree } from '../../sys/files/remove.ts';
import type { TempFolder } from '../../sys/processes/temp-folder.ts';
import type { Ledger } from './ledger.ts';
import type { LedgerRow } from './rows.ts';
import { readRows } from './rows.ts';

/** A ledger that may be written to without effect, for whatever must only look. */
export function copyOfLedger(path: string, temp: TempFolder): string {
  const copy = `${temp.newPath('ledger-')}.jsonl`;
  writeFileSync(copy, unlessGone(() => readFileSync(path)) ?? '');
  return copy;
}

/** What a command is told when it is run only to look, outside any run. */
export const lookingContext = (ledgerPath: string, temp: TempFolder): CommandContext => ({
  round: 1,
  writeMode: 'diagnostic_only',
  stateFile: copyOfLedger(ledgerPath, temp),
});

/** The outcomes that clear a count, skip a check, or silence `notify`. */
const LIFTING = new Set([
  'reset',
  'resolved',
  'progressed',
  'escalated',
  'waived',
  'notified',
  'seen',
  'answered',
  'held',
  'approved',
  'rejected',
]);

/** What may reach the ledger of a row that a worker wrote. The fields left out would get a block lifted, or pass for a verdict. */
export function withoutAuthority({
  when,
  seen,
  unjudged,
  attempt,
  pull_state,
  ...row
}: LedgerRow): LedgerRow | undefined {
  return LIFTING.has(row.outcome) ? undefined : row;
}

/** Gives `use` a copy of the ledger, and afterwards passes on the rows that were appended to it and lift nothing. */
export async function withCopyOfLedger<Result>(
  ledger: Ledger,
  { temp, secrets }: CommandRunner,
  use: (path: string) => Promise<Result>,
): Promise<Result> {
  const path = copyOfLedger(ledger.path, temp);
  const copied = statSync(path).size;
  try {
    return await use(path);
  } finally {
    const isFile = unlessGone(() => statSync(path))?.isFile();
    readRows(isFile ? readFileSync(path).subarray(copied).toString() : '', ledger.identity, (written) => {
      const row = withoutAuthority(written);
      if (row) ledger.append(secrets.mask(row));
    });
    removeTree(path);
  }
}
