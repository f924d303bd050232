import type { AttemptResult } from '../../state/attempt-result.ts';
import type { Journal } from '../../state/journal/writer.ts';
import type { Standing } from '../../state/ledger/standings.ts';
import type { Unjudged } from './observation.ts';
import { explanationIn } from './rows.ts';

export function unjudgedAttempt(journal: Journal, standing: Standing, id: string): Unjudged | undefined {
  const own = journal.state.unjudged.get(id);
  if (own) {
    const log = own.logged ? journal.store.logPath(journal.id, own.serial) : undefined;
    // What landed is known even if the attempt was cut short, or it was another's change that did the work.
    const landed = journal.state.landed.get(id);
    const result = {
      ...own.result,
      ...(landed && { commit: landed.commit, progressed: landed.effect === 'progressed' }),
    };
    return {
      key: journal.attemptKey(own.serial),
      result,
      record: own.record,
      findingCount: own.finding_count,
      log,
      isParked: false,
    };
  }
  const row = standing.unjudged;
  if (!row) return undefined;
  const { log } = explanationIn(row);
  return {
    key: String(row.attempt),
    result: row.unjudged as AttemptResult,
    record: row.record,
    findingCount: typeof row.finding_count === 'number' ? row.finding_count : undefined,
    log,
    isParked: true,
  };
}
