import { compare } from '../../measure/compare.ts';
import { countByRule } from '../../measure/findings.ts';
import type { CommandRunner } from '../../spec/commands/runner.ts';
import type { Spec } from '../../spec/schema.ts';
import type { AttemptResult, TargetResult } from '../../state/attempt-result.ts';
import type { AttemptedTarget } from '../../state/journal/events.ts';
import type { Journal } from '../../state/journal/writer.ts';
import type { KeptRecords } from '../../state/kept-records.ts';
import { withCopyOfLedger } from '../../state/ledger/copy.ts';
import type { Ledger } from '../../state/ledger/ledger.ts';
import type { Target } from '../../state/target.ts';
import { count } from '../../sys/text/phrases.ts';
import { Budget, shareOf } from '../../work/agents/budget.ts';
import type { Attempt, Slot } from '../../work/attempt.ts';
import { holdSteps, takeUpApproved } from '../approval/held-attempts.ts';
import type { Controls } from '../control/controls.ts';
import { inParallel } from '../control/in-parallel.ts';
import type { SharedLimits } from '../control/shared-limits.ts';
import type { CurrentPlan } from '../current-plan.ts';
import type { Pipeline } from '../pipeline.ts';
import type { TargetCommands } from '../target-commands.ts';
import type { TargetList } from '../target-list.ts';
import { needsRecord, startedRow } from '../verdicts/rows.ts';
import { allowancesFor, budgetLeft, holdToBudget } from './allowances.ts';
import { AttemptJournal } from './attempt-journal.ts';
import { isBatchInDoubt, leftUnsettled, nextBatches } from './batch-result.ts';
import { evidenceFor, refusedPatch } from './evidence.ts';
import { LeftAlone } from './left-alone.ts';

interface Dependencies {
  plan: CurrentPlan;
  pipeline: Pipeline;
  make(attempt: Attempt, pipeline: Pipeline): Promise<AttemptResult>;
  runner: CommandRunner;
  commands: TargetCommands;
  list: TargetList;
  ledger: Ledger;
  records: KeptRecords;
  journal: Journal;
  controls: Controls;
}

/** A run's attempts: each gets its evidence, is made, and is journalled. */
export class Attempts {
  readonly #uses: Dependencies;
  readonly #journal: AttemptJournal;
  readonly #budget: SharedLimits['budget'];
  readonly #leftAlone = new LeftAlone();

  constructor(uses: Dependencies) {
    const { plan, journal, controls } = uses;
    const leftUsd = (): number | undefined => budgetLeft(journal, plan.spec.runtime.budget_usd);
    this.#uses = uses;
    this.#journal = new AttemptJournal(journal, controls);
    this.#budget = plan.settings.shared?.budget ?? new Budget(leftUsd, (left) => shareOf(left, plan.settings.parallel));
  }

  /** Finds a broken set-up before any worker is paid. */
  async prepare(): Promise<void> {
    const { plan, pipeline, ledger, controls } = this.#uses;
    const context = { writeMode: plan.settings.writeMode, stateFile: ledger.path };
    await pipeline.landing?.prepare(context, controls.attemptSignal).catch((error: unknown) => {
      if (!controls.attemptSignal.aborted) throw error;
    });
  }

  /** Whether the fixer on `rung` has left this target as it is, and no person has asked for a new start since. */
  isLeftAlone(target: Target, rung: number): boolean {
    const fixer = this.#fixerOn(rung);
    const { lastTry } = this.#uses.ledger.standings.of(target.id);
    return fixer !== undefined && lastTry !== undefined && this.#leftAlone.has(target, fixer);
  }

  /** A fixer is a command that takes batches. Only in a checkout is it known what it has changed. */
  #fixerOn(rung: number): string | undefined {
    const { plan, pipeline } = this.#uses;
    const { worker, batch } = plan.settings.rungs[rung] ?? {};
    return pipeline.landing && batch !== undefined ? worker : undefined;
  }

  /** Makes one attempt. For a batch, it returns the smaller batches that are to be worked on again. */
  async attempt(targets: [Target, ...Target[]], rung = 0, slot?: Slot): Promise<string[][]> {
    const { plan, journal, controls } = this.#uses;
    const { worker, agent } = plan.settings.rungs[rung] ?? {};
    if (worker || plan.spec.runtime.budget_usd === undefined) return this.#attempt(targets, rung, slot);
    const leave = await this.#budget.admit(agent?.budget_usd);
    try {
      this.holdToBudget();
      const mayStart = (await controls.mayProceed()) && journal.state.round.heldUntil === undefined;
      return mayStart ? await this.#attempt(targets, rung, slot, leave) : [];
    } finally {
      leave();
    }
  }

  async #attempt(
    targets: [Target, ...Target[]],
    rung: number,
    slot?: Slot,
    onReserved?: () => void,
  ): Promise<string[][]> {
    const { plan, pipeline, make, runner, commands, ledger, journal, controls } = this.#uses;
    const { spec, root } = plan.loop;
    const [target] = targets;
    const [first, ...others] = targets.map((each) => this.#journalled(each)) as [AttemptedTarget, ...AttemptedTarget[]];
    const batch = plan.settings.rungs[rung]?.batch === undefined && others.length === 0 ? undefined : targets;
    const patch = others.length === 0 ? refusedPatch(ledger.standings.of(target.id), root) : undefined;
    const assignment = { ...commands.assignmentFor(target), target, batch, number: first.number, patch };
    const start = { ...first, ...(rung > 0 && { rung }), ...(others.length > 0 && { others }) };

    const result = await this.#journal.start(start, async (connection, serial) => {
      if (targets.every((each) => this.isLeftAlone(each, rung))) {
        connection.log('The fixer has just left this as it is, so it is not run again.\n');
        return { outcome: 'finished', each: [] };
      }
      if (others.length > 0) connection.checkpoints.forget();
      const evidence = await evidenceFor(targets, plan.loop, ledger.standings, (command, each) =>
        commands.run(
          command,
          { ...commands.assignmentFor(each), number: journal.state.targets.get(each.id)?.number ?? 1 },
          { role: 'evidence', signal: connection.signal },
        ),
      );
      const ids = targets.map(({ id }) => id);
      const attempt = {
        approved: await takeUpApproved(journal, ledger.standings, ids, connection.checkpoints),
        ...assignment,
        ...connection,
        rung,
        person: plan.settings.takeover?.person,
        evidence,
        slot,
        runner,
        cwd: root,
        withAllowance: allowancesFor(this.#budget, journal, serial, onReserved),
      };
      if (spec.runtime.safe_to_repeat === false) {
        // The journal would not outlast a power cut, or a machine that keeps only the ledger.
        for (const each of [first, ...others]) ledger.append(startedRow(each, connection.key));
        ledger.flush();
      }
      const made = await (pipeline.isolation.copiesLedger
        ? withCopyOfLedger(ledger, runner, (stateFile) => make({ ...attempt, stateFile }, pipeline))
        : make(attempt, pipeline));
      const fixer = this.#fixerOn(rung);
      if (fixer) this.#leftAlone.note(targets, fixer, made);
      return others.length > 0 ? this.#settleBatch(targets, made, spec) : holdSteps(journal, target.id, made);
    });
    this.holdToBudget();
    if (result.halt) controls.halt(result.halt);
    return spec.runtime.safe_to_repeat === false ? [] : nextBatches(result, targets.length);
  }

  #journalled({ id, record, findings }: Target): AttemptedTarget {
    const { plan, ledger, records, journal } = this.#uses;
    const number = 1 + Math.max(journal.state.targets.get(id)?.number ?? 0, ledger.standings.of(id).failures.length);
    return {
      id,
      number,
      record: needsRecord(plan.spec.runtime) ? records.seal({ id, record }) : undefined,
      finding_count: findings?.length,
      rule: countByRule([{ id, record, findings }])[0]?.rule,
    };
  }

  async #settleBatch(targets: Target[], result: AttemptResult, { runtime }: Spec): Promise<AttemptResult> {
    const { ledger, list, controls } = this.#uses;
    if (!isBatchInDoubt(result, false)) return { each: [], ...result };
    // Without landing, only a new discovery shows what the worker has done.
    const isSeen = runtime.isolation !== 'worktree' && (await list.refresh(controls.attemptSignal));
    const improved = new Set(
      isSeen
        ? compare({ targets: new Map(targets.map((each) => [each.id, each])) }, list.measurement).gains.map(
            ({ id }) => id,
          )
        : [],
    );
    const hasDoneGood = improved.size > 0 || targets.every(({ id }) => ledger.standings.of(id).hasProgressed);
    if (!isBatchInDoubt(result, hasDoneGood)) return { each: [], ...result };
    const each = result.each ?? [...improved].map((id): TargetResult => ({ id, outcome: 'finished' }));
    return leftUnsettled(
      { ...result, each },
      targets.map(({ id }) => id),
    );
  }

  /** Waits for the attempts that went on elsewhere while the run was dead. */
  async rejoin(): Promise<void> {
    const { pipeline, ledger, journal, controls } = this.#uses;
    const { isolation, landing } = pipeline;
    const rejoin = isolation.rejoin?.bind(isolation);
    // A change that had come back is recovered like one that was made here.
    const active = [...journal.state.active.values()].filter(({ hasChange }) => !hasChange);
    if (!rejoin || active.length === 0) return;
    journal.inform(`rejoining ${count(active.length, 'attempt')}`);
    await inParallel(controls, active.length, active, async ({ serial, id, targets }) => {
      const { halt } = await this.#journal.finish(serial, id, async (connection) => {
        const worked = await rejoin(id, connection);
        const attempt = { logFile: connection.logFile, waived: ledger.standings.of(id).waived ?? [] };
        const ids = targets.map((target) => target.id);
        const result = landing ? landing.keepForLater(attempt, ids, worked) : worked.result;
        // No target of a batch has failed alone.
        return ids.length > 1 && result.outcome !== 'finished' ? { outcome: 'interrupted', halt: result.halt } : result;
      });
      if (halt) controls.halt(halt);
    });
  }

  holdToBudget(): void {
    holdToBudget(this.#budget, this.#uses.controls, this.#uses.plan.spec);
  }
}
