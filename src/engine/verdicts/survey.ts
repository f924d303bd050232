import type { TargetStatus, Totals } from '../../state/journal/events.ts';
import type { Journal } from '../../state/journal/writer.ts';
import type { KeptRecords } from '../../state/kept-records.ts';
import type { Ledger } from '../../state/ledger/ledger.ts';
import type { Standing } from '../../state/ledger/standings.ts';
import type { Target } from '../../state/target.ts';
import { toJson } from '../../sys/text/json.ts';
import type { Controls } from '../control/controls.ts';
import { inParallel } from '../control/in-parallel.ts';
import type { CurrentPlan } from '../current-plan.ts';
import { withoutLevelledOff } from '../numbers/levelled-off.ts';
import { chosenAmong, spreadOver, withinLimit } from '../selection.ts';
import type { TargetList } from '../target-list.ts';
import { applyDecision } from './apply.ts';
import { decide } from './decide.ts';
import { mayBeProposed } from './decide-delivery.ts';
import { DependencyGraph, type Obstacle } from './dependencies.ts';
import type { Notifier, Settled } from './notifier.ts';
import type { Decision, Observation } from './observation.ts';
import type { Observer } from './observe.ts';
import { countTotals } from './totals.ts';
import { unjudgedAttempt } from './unjudged.ts';
import { hasOpenHistory } from './verdict.ts';

/** Where the loop stands after a discovery and its verdicts. */
export interface Survey {
  /** Ids for the next round, in the order of discovery, but for those that met an outage. */
  ready: string[];
  /** Those whose result is expected within the run. */
  waiting: number;
  /** Those that wait for something else. */
  waitingFor: Record<NonNullable<Decision['waitsFor']>, number>;
  /** Those that are ready, and beyond `--limit`. */
  leftOut: number;
  needPerson: number;
  /** The listed targets that `--only` leaves out. */
  outside?: Totals['outside'];
}

interface Dependencies {
  plan: CurrentPlan;
  journal: Journal;
  ledger: Ledger;
  records: KeptRecords;
  controls: Controls;
  list: TargetList;
  observer: Observer;
  notifier: Notifier;
}

const RECORD_LOST: Decision = {
  rows: [],
  status: 'blocked',
  why: {
    reason:
      'Its record held a secret that is not here now, so it cannot be judged. Set that variable again, or reset it.',
  },
};

/** Observes each target, decides what happens to it next, and applies that. */
export class Surveyor {
  readonly #uses: Dependencies;

  constructor(uses: Dependencies) {
    this.#uses = uses;
  }

  /** `earlier` has the answers that this survey has got already. */
  async settle(target: Target, isListed: boolean, obstacle?: Obstacle, earlier?: Observation): Promise<Decision> {
    const { plan, ledger, records, journal, list, observer } = this.#uses;
    const standing = (): Standing => ledger.standings.of(target.id);
    const delivery = list.delivery?.stateOf(target.id);
    let observation = earlier ? { ...earlier, delivery } : observer.observe(target, isListed, standing(), delivery);
    let next = target.record === undefined ? RECORD_LOST : decide(standing(), observation, plan.spec);
    while (typeof next === 'string') {
      observation = await observer.answer(next, observation);
      next = decide(standing(), observation, plan.spec);
    }
    const decision = next.isReady && obstacle ? { rows: next.rows, ...obstacle } : next;
    const rows = decision.rows.map((row) => records.sealRow(row, plan.spec.fail_condition_rule.group_by));
    applyDecision(ledger, journal, target.id, { ...decision, rows });
    return decision;
  }

  /** Discovers afresh, gives finished attempts their verdicts, and sorts out what to work on next. */
  async survey(): Promise<Survey> {
    const { plan, journal, ledger, controls, list, notifier } = this.#uses;
    const before = list.targets;
    journal.show({ type: 'doing', text: 'discovering' });
    ledger.refresh();
    await list.rebuild(controls.signal);
    ledger.refresh();

    const targets = withoutLevelledOff(list.targets, ledger.standings, plan.spec);
    const chosen = chosenAmong([...targets.keys(), ...this.#departedIds()], plan.settings.only);
    const listed = chosen.filter((id) => targets.has(id));
    const fresh = listed.filter((id) => !journal.state.targets.has(id));
    if (fresh.length > 0) journal.emit({ type: 'listed', ids: fresh });
    list.countFindings();

    const { delivery } = list;
    const candidates = (delivery ? listed : []).flatMap((id) => {
      const target = targets.get(id) as Target;
      return plan.settings.takeover ||
        mayBeProposed(ledger.standings.of(id), target, delivery?.stateOf(id) ?? {}, plan.spec)
        ? target
        : [];
    });
    const verified = await this.#verifyFirst(candidates);
    await delivery?.plan(candidates.filter(({ id }) => verified.get(id)?.verify?.outcome !== 'finished'));

    const ready = new Set<string>();
    const settled = new Map<string, Settled>();
    const amounts = { waiting: 0, needPerson: 0, waitingFor: { approval: 0, merge: 0, room: 0, dependency: 0 } };
    const graph = new DependencyGraph(targets, plan.spec.runtime.depends_on, plan.loop.root);
    const statusOf = (id: string): TargetStatus | undefined => journal.state.targets.get(id)?.status;
    const settle = async (id: string): Promise<void> => {
      const target = delivery?.current(id) ?? targets.get(id) ?? before.get(id) ?? this.#remembered(id);
      const decision = await this.settle(target, targets.has(id), graph.obstacleOf(id, statusOf), verified.get(id));
      const { status, isReady, waitsFor } = decision;
      settled.set(id, { target, decision });
      if (isReady) ready.add(id);
      else if (waitsFor) amounts.waitingFor[waitsFor]++;
      else if (status === 'waiting') amounts.waiting++;
      else if (status !== 'resolved') amounts.needPerson++;
    };
    journal.show({ type: 'doing', text: 'judging' });
    for (const layer of graph.inOrder(chosen)) await inParallel(controls, plan.settings.parallel, layer, settle);
    ledger.flush();
    // A takeover does not know what an unfinished run has yet to judge.
    if (!plan.settings.takeover) this.#uses.records.keepOnly(() => this.#withKeptRecords());
    await notifier.notify(
      chosen.flatMap((id) => settled.get(id) ?? []),
      controls.signal,
    );
    const totals = countTotals(targets, journal.state, ledger.standings, plan.spec);
    if (toJson(totals) !== toJson(journal.state.totals ?? {})) journal.emit({ type: 'totals', ...totals });
    // Those that met an outage go last, so that targets which only look like one cannot keep the others waiting.
    const outageAt = (id: string): number => ledger.standings.of(id).outageAt ?? 0;
    const admitted = this.#admit(listed.filter((id) => ready.has(id)).sort((a, b) => outageAt(a) - outageAt(b)));
    return { ready: admitted, leftOut: ready.size - admitted.length, outside: totals.outside, ...amounts };
  }

  /** With `done_when: verified`, a target stays listed when it is done, and must then take no room in a pull request. */
  async #verifyFirst(candidates: Target[]): Promise<Map<string, Observation>> {
    const { plan, ledger, controls, list, observer } = this.#uses;
    const verified = new Map<string, Observation>();
    if (plan.spec.runtime.done_when !== 'verified') return verified;
    await inParallel(controls, plan.settings.parallel, candidates, async (target) => {
      const { pull, isUnsent } = list.delivery?.stateOf(target.id) ?? {};
      if (isUnsent || pull?.state === 'open') return;
      verified.set(
        target.id,
        await observer.answer('verify', observer.observe(target, true, ledger.standings.of(target.id))),
      );
    });
    return verified;
  }

  /** A pilot takes small, middling and large targets, and any other run the first. */
  #admit(ready: string[]): string[] {
    const { plan, journal, list } = this.#uses;
    const { limit, isPilot } = plan.settings;
    if (limit === undefined) return ready;
    const started = new Set(
      [...journal.state.targets.values()].flatMap(({ id, attempts }) => (attempts > 0 ? id : [])),
    );
    const size = (id: string): number => list.targets.get(id)?.findings?.length ?? 0;
    return withinLimit(ready, started, limit, (ids, amount) =>
      isPilot
        ? spreadOver(
            ids.toSorted((a, b) => size(a) - size(b)),
            amount,
          )
        : ids.slice(0, amount),
    );
  }

  /** Targets that discovery no longer lists, and that the run or the ledger still holds open. */
  #departedIds(): string[] {
    const { journal, ledger, list } = this.#uses;
    const ids = new Set<string>();
    for (const { id, status } of journal.state.targets.values()) if (status !== 'resolved') ids.add(id);
    for (const [id, standing] of ledger.standings.entries())
      if (standing.unjudged || standing.pull?.state === 'open' || hasOpenHistory(standing)) ids.add(id);
    return [...ids].filter((id) => !list.targets.has(id));
  }

  #remembered(id: string): Target {
    const { ledger, journal, records } = this.#uses;
    const standing = ledger.standings.of(id);
    const sealed = unjudgedAttempt(journal, standing, id)?.record ?? standing.blocked?.record ?? {};
    return { id, record: records.unseal(id, sealed) };
  }

  #withKeptRecords(): string[] {
    const { ledger, journal } = this.#uses;
    const inLedger = [...ledger.standings.entries()].filter(([, { unjudged, blocked }]) => unjudged || blocked?.record);
    return [...journal.state.unjudged.keys(), ...inLedger.map(([id]) => id)];
  }
}
