import pLimit from 'p-limit';
import type { Journal } from '../../state/journal/writer.ts';
import type { Ledger } from '../../state/ledger/ledger.ts';
import { ledgerStatus } from '../../state/ledger/standings.ts';
import type { Target } from '../../state/target.ts';
import { toJson } from '../../sys/text/json.ts';
import type { Attempts } from '../attempts/attempt.ts';
import type { Controls } from '../control/controls.ts';
import { inParallel } from '../control/in-parallel.ts';
import type { CurrentPlan } from '../current-plan.ts';
import { queueCapacity } from '../landing/change-queue.ts';
import type { Landing } from '../landing/landing.ts';
import type { TargetList } from '../target-list.ts';
import type { Notifier } from '../verdicts/notifier.ts';
import type { Surveyor } from '../verdicts/survey.ts';
import type { Batch } from './batches.ts';
import { batchesOf } from './batches.ts';
import type { OutageDetector } from './outage-detector.ts';
import type { RateLimit } from './rate.ts';
import { RoundSlot } from './slot.ts';

export interface RoundDependencies {
  plan: CurrentPlan;
  journal: Journal;
  ledger: Ledger;
  controls: Controls;
  list: TargetList;
  surveyor: Surveyor;
  notifier: Notifier;
  attempts: Attempts;
  outages: OutageDetector;
  rateLimit: RateLimit;
  landing?: Landing;
}

/** Hands out targets as they stand now, from a list that is never older than `refresh_after`. */
function freshTargets({ controls, list, surveyor }: RoundDependencies): (ids: string[]) => Promise<Target[]> {
  const surveyed = list.targets;
  let refreshing: Promise<void> | undefined;
  let isListUnknown = false;

  async function refresh(): Promise<void> {
    isListUnknown = !(await list.refresh(controls.attemptSignal).finally(() => {
      refreshing = undefined;
    }));
  }

  return async (ids) => {
    if (list.isStale && !isListUnknown) refreshing ??= refresh();
    if (refreshing) await refreshing;
    const targets = isListUnknown ? [] : ids.flatMap((id) => list.current(id) ?? []);
    if (list.targets === surveyed) return targets;
    // What the survey said of their blockers and checks is as old as the list that was replaced.
    const ready: Target[] = [];
    for (const target of targets) if ((await surveyor.settle(target, true)).isReady) ready.push(target);
    return ready;
  };
}

function batchesFor(
  { plan, ledger, journal, list, attempts }: RoundDependencies,
  ids: string[],
): Record<'approved' | 'others', Batch[]> {
  const { rungs } = plan.settings;
  const rungOf = (id: string): number => Math.min(ledger.standings.of(id).rung ?? 0, rungs.length - 1);
  // A waiver is for one target, and a change that was finished before a crash is for just the batch that made it.
  const apart = (id: string): string =>
    toJson([
      ledger.standings.of(id).waived,
      journal.state.queued.get(id)?.commit,
      list.delivery?.groupOf(id),
      attempts.isLeftAlone(list.targets.get(id) as Target, rungOf(id)),
    ]);
  // Changes that were held together, and are approved, land together.
  const approved = new Map<unknown, Batch>();
  const others: Target[] = [];
  for (const target of ids.flatMap((id) => list.targets.get(id) ?? [])) {
    const { held, isApproved } = ledger.standings.of(target.id);
    if (!isApproved) others.push(target);
    else if (!approved.get(held?.attempt)?.ids.push(target.id))
      approved.set(held?.attempt, { rung: rungOf(target.id), ids: [target.id] });
  }
  return { approved: [...approved.values()], others: batchesOf(others, rungs, rungOf, apart) };
}

/** A held change gets its verdict at once, so that a person can answer while the round goes on. */
async function settleHeld(
  { journal: { state }, surveyor, notifier, controls }: RoundDependencies,
  targets: Target[],
): Promise<void> {
  const held = targets.filter(({ id }) => state.unjudged.get(id)?.result.held && !state.landed.has(id));
  const settled = [];
  for (const target of held) settled.push({ target, decision: await surveyor.settle(target, true) });
  await notifier.notify(settled, controls.signal);
}

/** Gives each of `ids` one attempt, alone or in a batch, unless the run is ended first. */
export async function playRound(uses: RoundDependencies, ids: string[]): Promise<void> {
  const { plan, journal, ledger, controls, list, attempts, outages, rateLimit, landing } = uses;
  const { parallel } = plan.settings;
  const currentTargets = freshTargets(uses);
  const slots = pLimit(parallel);
  journal.show({ type: 'doing', text: 'working' });

  const mayStart = async (): Promise<boolean> =>
    (await controls.mayProceed()) && journal.state.round.heldUntil === undefined;

  const isRunning = (): boolean => journal.state.activity === 'running' && !controls.ending;

  async function openTargets(wanted: string[]): Promise<Target[]> {
    const current = await currentTargets(wanted);
    // A person or a script may have blocked one since the survey.
    ledger.refresh();
    return current.filter(({ id }) => ledgerStatus(id, ledger.standings.of(id), plan.spec) === 'open');
  }

  /** Waits for `rate`, and then asks `health`. Returns the targets that a worker may start on at once, if any. */
  async function admit(wanted: string[]): Promise<Target[]> {
    for (;;) {
      const delayMs = rateLimit.delayMs(plan.spec.runtime.rate);
      await controls.sleep(delayMs, 'keeping to its rate; next attempt');
      if (delayMs > 0) journal.show({ type: 'doing', text: 'working' });
      const targets = (await mayStart()) ? await openTargets(wanted) : [];
      if (targets.length === 0 || !(await outages.isHealthy(controls.attemptSignal)) || !(await mayStart())) return [];
      if (rateLimit.take(plan.spec.runtime.rate)) return targets;
    }
  }

  async function play({ rung, ids: wanted }: Batch, slot: RoundSlot, isApproved = false): Promise<void> {
    await slot.takeOwn();
    if (!isApproved) await landing?.queue.untilMeasured(wanted.flatMap((id) => list.current(id) ?? []));
    attempts.holdToBudget();
    if (!(await mayStart())) return;
    // An approved change only has to land, and the queue is waiting for it.
    const [first, ...others] = await (isApproved && landing ? openTargets(wanted) : admit(wanted));
    if (!first || !(await slot.start(() => controls.mayProceed(), isRunning))) return;

    const again = await attempts.attempt([first, ...others], rung, slot);
    await outages.observe(wanted, controls.attemptSignal);
    list.countFindings();
    await settleHeld(uses, [first, ...others]);
    for (const smaller of again) await play({ rung, ids: smaller }, slot);
  }

  const { approved, others } = batchesFor(uses, ids);
  const arrivals = new Map(approved.map((batch) => [batch, landing?.queue.expect()]));
  const queued = landing ? queueCapacity(parallel) : 0;
  if (landing) landing.queue.capacity = queued;
  await inParallel(controls, parallel + queued + (landing ? approved.length : 0), [...approved, ...others], (batch) => {
    const slot = new RoundSlot(slots, plan.settings.shared, arrivals.get(batch));
    return play(batch, slot, arrivals.has(batch)).finally(() => slot.release());
  }).finally(() => {
    for (const arrive of arrivals.values()) arrive?.();
  });
}
