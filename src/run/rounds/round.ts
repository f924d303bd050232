import { EXIT, LoopError } from '../../errors.ts';
import type { Halt } from '../../exec/attempt-result.ts';
import { DiscoveryError } from '../../targets/discover.ts';
import type { Target } from '../../targets/identity.ts';
import type { Worker } from '../../workers/worker.ts';
import { gatherEvidence } from './evidence.ts';
import { assignmentFor } from './questions.ts';
import { reviewTarget } from './review.ts';
import { inParallel, type Run } from './run.ts';
import { rebuildList } from './survey.ts';

function budgetLeftUsd({ loop, journal }: Run): number | undefined {
  const budget = loop.spec.runtime.budget_usd;
  return budget === undefined ? undefined : Math.max(0, budget - journal.state.costUsd);
}

/** Once the money is spent, no attempt starts. Those under way finish, since their cost is already half paid. */
export function holdToBudget(run: Run): void {
  if (budgetLeftUsd(run) !== 0) return;
  run.controls.end({
    exit: EXIT.unfinished,
    reason: `It spent its budget_usd of $${run.loop.spec.runtime.budget_usd}.`,
  });
}

export function applyHalt({ controls }: Run, { exit, message, skipFinalDiscovery, letActiveFinish }: Halt): void {
  if (skipFinalDiscovery) throw new LoopError(message, exit);
  controls.end({ exit, reason: message }, { now: !letActiveFinish });
}

export async function attemptTarget(run: Run, worker: Worker, target: Target): Promise<void> {
  const { loop, journal, ledger } = run;
  const { pending, verify } = loop.spec.runtime;
  const earlierTries = Math.max(
    journal.state.targets.get(target.id)?.number ?? 0,
    ledger.standings.of(target.id).failures.length,
  );
  const assignment = { ...assignmentFor(run, target), number: earlierTries + 1 };
  // After a crash, these two are asked about a target that may no longer be listed.
  const record = pending || verify ? target.record : undefined;

  const { halt } = await run.performer.perform(
    { id: target.id, number: assignment.number, record },
    async (connection) => {
      const evidence = await gatherEvidence(run, assignment);
      return worker.work({
        ...assignment,
        ...connection,
        evidence,
        cwd: loop.root,
        budgetLeftUsd: () => budgetLeftUsd(run),
      });
    },
  );
  holdToBudget(run);
  if (halt) applyHalt(run, halt);
}

/** Hands out targets as they stand now, from a list that is never older than `refresh_after`. */
function freshTargets(run: Run): (id: string) => Promise<Target | undefined> {
  const { controls, journal } = run;
  const surveyed = run.list;
  let refreshing: Promise<void> | undefined;
  let isListUnknown = false;

  async function refresh(): Promise<void> {
    try {
      await rebuildList(run, controls.attemptSignal);
    } catch (error) {
      // The round ends here. The discovery that follows it says whether the run can go on.
      if (error instanceof DiscoveryError) journal.warn(error.message);
      else if (!controls.attemptSignal.aborted) throw error;
      isListUnknown = true;
    } finally {
      refreshing = undefined;
    }
  }

  return async (id) => {
    const isStale = Date.now() - run.list.takenAt >= run.loop.spec.runtime.refresh_after;
    if (isStale && !isListUnknown) refreshing ??= refresh();
    if (refreshing) await refreshing;
    const target = isListUnknown ? undefined : run.list.targets.get(id);
    if (!target || run.list === surveyed) return target;
    // What the survey said of its blockers and checks is as old as the list that was replaced.
    return (await reviewTarget(run, target, true)) === 'ready' ? target : undefined;
  };
}

/** Gives each of `ids` one attempt, unless the run is ended first. */
export async function playRound(run: Run, worker: Worker, ids: string[]): Promise<void> {
  const { controls, ledger } = run;
  const currentTarget = freshTargets(run);
  run.journal.show({ type: 'doing', text: 'working' });
  await inParallel(run, ids, async (id) => {
    holdToBudget(run);
    if (!(await controls.mayProceed()) || run.journal.state.round.heldUntil !== undefined) return;
    const target = await currentTarget(id);
    // A person or a script may have blocked it since the survey.
    ledger.refresh();
    if (!target || ledger.standings.status(id) !== 'open') return;
    if (await controls.mayProceed()) await attemptTarget(run, worker, target);
  });
}
