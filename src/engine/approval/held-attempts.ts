import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { AttemptResult } from '../../state/attempt-result.ts';
import type { Journal } from '../../state/journal/writer.ts';
import { KeptChanges } from '../../state/kept-changes.ts';
import type { Standing, Standings } from '../../state/ledger/standings.ts';
import type { Approved, Checkpoints } from '../../work/attempt.ts';

/** The name of a target's work that a person has approved. */
const approvedName = ({ held, isApproved }: Standing): string | undefined =>
  isApproved ? String(held?.held) : undefined;

/** What a person has approved for all of `ids`. Steps that were held are journalled as done, so that they go on from there. */
export async function takeUpApproved(
  journal: Journal,
  standings: Standings,
  ids: string[],
  checkpoints: Checkpoints,
): Promise<Approved | undefined> {
  const store = new KeptChanges(journal.store);
  const names = [...new Set(ids.map((id) => approvedName(standings.of(id))))];
  const works = names.map((name) => (name === undefined ? undefined : store.held(name)));
  if (!works.every((work) => work !== undefined)) return undefined;

  const steps = works[0]?.steps;
  for (const step of steps ?? []) if (!checkpoints.get(step.key)) await checkpoints.save(step);
  const patches = names
    .filter((_, at) => works[at]?.patch.length)
    .map((name) => store.absolute(store.heldAs(name as string)));
  return { patches, isUnfinished: steps !== undefined };
}

/** Keeps an attempt that an `approve` step has stopped, with its files and its finished steps. Any other result is returned as it is. */
export function holdSteps(journal: Journal, id: string, result: AttemptResult): AttemptResult {
  const { resumesAfter, patch, reason } = result;
  if (!resumesAfter) return result;
  const finished = [...(journal.state.checkpoints.get(id)?.values() ?? []), resumesAfter];
  const held = new KeptChanges(journal.store).hold({
    patch: patch ? readFileSync(join(journal.store.root, patch)) : Buffer.alloc(0),
    // A snapshot is kept only as long as its run.
    steps: finished.map(({ key, step, iterations, result: own }) => ({ key, step, iterations, result: own })),
  });
  return { outcome: 'finished', held, reason };
}
