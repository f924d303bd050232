import { existsSync } from 'node:fs';
import { UsageError } from '../errors.ts';
import { Store } from '../journal/store.ts';
import { Ledger } from '../ledger/ledger.ts';
import type { LedgerChoice } from '../ledger/path.ts';
import { ledgerPathOf } from '../ledger/path.ts';
import type { LedgerStatus } from '../ledger/standings.ts';
import { ledgerStatus } from '../ledger/standings.ts';
import type { Loop } from '../spec/loop.ts';
import { idPart } from '../targets/identity.ts';
import { didYouMean, oneLine } from '../text/phrases.ts';

function withLedger<Result>(loop: Loop, path: string, use: (ledger: Ledger) => Result): Result {
  const ledger = new Ledger(path, loop, () => {});
  try {
    const result = use(ledger);
    ledger.flush();
    return result;
  } finally {
    ledger.close();
  }
}

/** Gives targets a new start. If any id is unknown to the ledger, nothing is written. */
export function resetTargets(loop: Loop, given: string[], choice: LedgerChoice = {}): void {
  const path = ledgerPathOf(loop, choice);
  if (!existsSync(path)) throw new UsageError(`There is nothing to reset: ${path} does not exist yet.`);
  const ids = new Set(given.map((id) => idPart(id, loop.root) ?? id));
  withLedger(loop, path, (ledger) => {
    const known = [...ledger.standings.entries()].map(([id]) => id);
    const unknown = [...ids].filter((id) => !known.includes(id));
    if (unknown.length > 0) {
      const lines = unknown.map((id) => `The ledger has no row for "${oneLine(id)}".${didYouMean(id, known)}`);
      throw new UsageError(`${lines.join('\n')}\nNothing was reset. "create-loop check" lists the ids.`);
    }
    for (const target of ids) ledger.append({ target, outcome: 'reset' });
  });
}

/** Lets one target's change skip one check, until the target is resolved. Returns the target's status. */
export function waiveCheck(
  loop: Loop,
  id: string,
  check: string,
  { why, ...choice }: LedgerChoice & { why: string },
): LedgerStatus {
  const names = loop.spec.runtime.checks.map(({ name }) => name);
  if (!names.includes(check)) {
    const known = names.length > 0 ? `Its checks are: ${names.join(', ')}.` : 'It has none.';
    throw new UsageError(
      `${loop.spec.loop_slug} has no check "${oneLine(check)}".${didYouMean(check, names)} ${known}`,
    );
  }
  const target = idPart(id, loop.root);
  if (!target || !why.trim()) throw new UsageError('A waiver needs an id, and a reason after --why.');
  new Store(loop.root, loop.spec.loop_slug).prepare();
  return withLedger(loop, ledgerPathOf(loop, choice), (ledger) => {
    ledger.append({ target, outcome: 'waived', check, reason: why, by: process.env.USER });
    return ledgerStatus(target, ledger.standings.of(target), loop.spec);
  });
}
