import type { AttemptResult } from '../../state/attempt-result.ts';
import type { Journal } from '../../state/journal/writer.ts';
import { KeptChanges } from '../../state/kept-changes.ts';
import type { Ledger } from '../../state/ledger/ledger.ts';
import type { Attempt } from '../../work/attempt.ts';
import type { Pipeline } from '../pipeline.ts';
import { makeAttempt } from '../stages.ts';
import { Draft } from './draft.ts';

/** The newest of a target's draft, its held change and its refused one. */
function latestPatch(
  { target, patch: refused }: Attempt,
  draft: Draft,
  journal: Journal,
  ledger: Ledger,
): string | undefined {
  const kept = new KeptChanges(journal.store);
  const name = String(ledger.standings.of(target.id).held?.held);
  const other = kept.held(name) ? kept.absolute(kept.heldAs(name)) : refused;
  const own = draft.archive();
  if (!own) return other;
  if (kept.absolute(own) === other || draft.isNewerThan(other)) return kept.absolute(own);
  journal.inform(`there is a newer change than your earlier work, which is kept in ${own}`);
  return other;
}

/** A person's attempt. They start from the target's latest patch, and their work is kept until it has landed. */
export async function makePersonsAttempt(
  attempt: Attempt,
  pipeline: Pipeline,
  journal: Journal,
  ledger: Ledger,
): Promise<AttemptResult> {
  const draft = new Draft(journal.store, attempt.target.id);
  const patch = latestPatch(attempt, draft, journal, ledger);
  const result = await makeAttempt({ ...attempt, approved: undefined, patch }, pipeline);
  if (result.commit) draft.remove();
  if (result.patch) return { ...result, patch: draft.archive() ?? result.patch };
  // Somebody who only looked has not failed, and whatever was held is still held.
  const hasOnlyLooked = pipeline.landing && result.outcome === 'finished' && !result.commit;
  return hasOnlyLooked ? { ...result, outcome: 'interrupted', symptom: 'no change' } : result;
}
