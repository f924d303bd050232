import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { UsageError } from '../errors.ts';
import { Ledger } from '../ledger/ledger.ts';
import { stateFileOf } from '../spec/defaults.ts';
import type { Loop } from '../spec/loop.ts';
import { didYouMean, oneLine } from '../text/phrases.ts';

/** Gives targets a new start. If any id is unknown to the ledger, nothing is written. */
export function resetTargets(loop: Loop, ids: string[], { stateFile }: { stateFile?: string } = {}): void {
  const path = stateFile ? resolve(stateFile) : resolve(loop.root, stateFileOf(loop.spec));
  if (!existsSync(path)) throw new UsageError(`There is nothing to reset: ${path} does not exist yet.`);
  const ledger = new Ledger(path, loop, () => {});
  try {
    const known = [...ledger.standings.entries()].map(([id]) => id);
    const unknown = ids.filter((id) => !known.includes(id));
    if (unknown.length > 0) {
      const lines = unknown.map((id) => `The ledger has no row for "${oneLine(id)}".${didYouMean(id, known)}`);
      throw new UsageError(`${lines.join('\n')}\nNothing was reset. "create-loop check" lists the ids.`);
    }
    for (const target of new Set(ids)) ledger.append({ target, outcome: 'reset' });
    ledger.flush();
  } finally {
    ledger.close();
  }
}
