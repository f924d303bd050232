import { join } from 'node:path';
import type { Journal } from '../../state/journal/writer.ts';
import { HeldStore } from '../../state/kept-changes.ts';
import type { Ledger } from '../../state/ledger/ledger.ts';
import type { Isolation, SubmissionResult } from '../../work/isolation/isolation.ts';
import type { Draft } from './draft.ts';

/**
 * `inner`, for a person. They start from the target's latest patch, and are never passed over for a change that was
 * finished earlier. A refusal ends the attempt. Nothing is cleared away, as an unfinished run may still need it.
 */
export function isolationForPerson(inner: Isolation, draft: Draft, journal: Journal, ledger: Ledger): Isolation {
  const held = new HeldStore(journal.store);

  function latestPatch(id: string, refused: string | undefined): string | undefined {
    const name = String(ledger.standings.of(id).held?.held);
    const other = held.read(name) ? held.pathOf(name) : refused;
    const own = draft.archive();
    if (!own) return other;
    const path = join(journal.store.root, own);
    if (path === other || draft.isNewerThan(other)) return path;
    journal.inform(`there is a newer change than your earlier work, which is kept in ${own}`);
    return other;
  }

  function kept({ retry: _, ...result }: SubmissionResult): SubmissionResult {
    if (result.commit) draft.remove();
    return result.patch ? { ...result, patch: draft.archive() ?? result.patch } : result;
  }

  return {
    measurer: inner.measurer,
    copiesLedger: inner.copiesLedger,
    prepare: inner.prepare?.bind(inner),
    async open(attempt) {
      const patch = latestPatch(attempt.target.id, attempt.patch);
      const workplace = await inner.open({ ...attempt, approved: undefined, patch });
      if ('outcome' in workplace) return workplace;
      return {
        ...workplace,
        async capture(result) {
          const change = await workplace.capture(result);
          if (!('outcome' in change)) return { submit: async () => kept(await change.submit()) };
          // Somebody who only looked has not failed, and whatever was held is still held.
          const hasOnlyLooked = change.outcome === 'finished' && workplace.attempt.checkout !== undefined;
          return hasOnlyLooked ? { ...change, outcome: 'interrupted', symptom: 'no change' } : kept(change);
        },
      };
    },
  };
}
