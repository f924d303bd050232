import { EXIT } from '../../errors.ts';
import type { AttemptResult } from '../../exec/attempt-result.ts';
import type { CommandOutput, CommandRunner } from '../../exec/runner.ts';
import type { Attempt } from '../../journal/attempt.ts';
import type { Journal } from '../../journal/writer.ts';
import type { Isolation, Retry, SubmissionResult } from '../../landing/isolation.ts';
import { withCopyOfLedger } from '../../ledger/copy.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import type { Target } from '../../targets/identity.ts';
import { count } from '../../text/phrases.ts';
import type { Worker } from '../../workers/worker.ts';
import type { Controls } from '../control/controls.ts';
import type { CurrentPlan } from '../current-plan.ts';
import { inParallel } from '../in-parallel.ts';
import { needsRecord } from '../rows.ts';
import type { TargetCommands } from '../target-commands.ts';
import { AttemptJournal } from './attempt-journal.ts';
import { gatherEvidence, previousFailure, refusedPatch } from './evidence.ts';

export interface IsolatedWorker {
  worker: Worker;
  isolation: Isolation;
}

async function workAndSubmit(
  attempt: Attempt,
  { worker, isolation }: IsolatedWorker,
  retry?: Retry,
): Promise<SubmissionResult> {
  const workplace = await isolation.open(attempt, retry);
  if ('outcome' in workplace) return workplace;
  try {
    const result = await worker.work(workplace.attempt);
    const change = await workplace.capture(result);
    return 'outcome' in change ? change : await change.submit();
  } finally {
    workplace.close();
  }
}

/** Opens a workplace, works, captures the change and submits it. Some refusals earn one more try, uncharged. */
export async function makeAttempt(attempt: Attempt, isolated: IsolatedWorker): Promise<AttemptResult> {
  const finishedEarlier = await isolated.isolation.resume?.(attempt);
  const { retry, ...first } = await (finishedEarlier?.submit() ?? workAndSubmit(attempt, isolated));
  if (!retry) return first;

  attempt.log(`[landing] ${retry.why}\n`);
  attempt.checkpoints.forget();
  const evidence = `${attempt.evidence}\n## This try\n\n${retry.why}\n`.trimStart();
  const { retry: _, ...second } = await workAndSubmit({ ...attempt, evidence }, isolated, retry);
  return second;
}

interface Dependencies {
  plan: CurrentPlan;
  isolated: IsolatedWorker;
  runner: CommandRunner;
  commands: TargetCommands;
  ledger: Ledger;
  journal: Journal;
  controls: Controls;
}

/** A run's attempts: each gets its evidence, is made, and is journalled. */
export class Attempts {
  readonly #uses: Dependencies;
  readonly #journal: AttemptJournal;

  constructor(uses: Dependencies) {
    this.#uses = uses;
    this.#journal = new AttemptJournal(uses.journal, uses.controls);
  }

  /** Finds a broken set-up before any worker is paid. */
  async prepare(): Promise<void> {
    const { plan, isolated, ledger, controls } = this.#uses;
    const context = { writeMode: plan.settings.writeMode, stateFile: ledger.path };
    await isolated.isolation.prepare?.(context, controls.attemptSignal).catch((error: unknown) => {
      if (!controls.attemptSignal.aborted) throw error;
    });
  }

  async attempt(target: Target): Promise<void> {
    const { plan, isolated, runner, commands, ledger, journal, controls } = this.#uses;
    const { spec, root } = plan.loop;
    const standing = ledger.standings.of(target.id);
    const number = 1 + Math.max(journal.state.targets.get(target.id)?.number ?? 0, standing.failures.length);
    const assignment = { ...commands.assignmentFor(target), number, patch: refusedPatch(standing, root) };
    const record = needsRecord(spec.runtime) ? target.record : undefined;

    const { halt } = await this.#journal.start({ id: target.id, number, record }, async (connection) => {
      const run = (command: string): Promise<CommandOutput> =>
        commands.run(command, assignment, { role: 'evidence', signal: connection.signal });
      const evidence = [...(await gatherEvidence(spec.evidence_sources, run)), ...previousFailure(standing, root)].join(
        '\n',
      );
      const attempt = { ...assignment, ...connection, evidence, runner, cwd: root, budgetLeftUsd: this.#budgetLeftUsd };
      if (!isolated.isolation.copiesLedger) return makeAttempt(attempt, isolated);
      return withCopyOfLedger(ledger, runner.workspace, (stateFile) =>
        makeAttempt({ ...attempt, stateFile }, isolated),
      );
    });
    this.holdToBudget();
    if (halt) controls.halt(halt);
  }

  /** Waits for the attempts that went on elsewhere while the run was dead. */
  async rejoin(): Promise<void> {
    const {
      isolated: { worker },
      journal,
      controls,
    } = this.#uses;
    const rejoin = worker.rejoin?.bind(worker);
    const active = [...journal.state.active.values()];
    if (!rejoin || active.length === 0) return;
    journal.inform(`rejoining ${count(active.length, 'attempt')}`);
    await inParallel(controls, active.length, active, async ({ serial, id }) => {
      const { halt } = await this.#journal.finish(serial, id, (connection) => rejoin(id, connection));
      if (halt) controls.halt(halt);
    });
  }

  /** Once the money is spent, no attempt starts. Those under way finish, since their cost is already half paid. */
  holdToBudget(): void {
    if (this.#budgetLeftUsd() !== 0) return;
    const { controls, plan } = this.#uses;
    controls.end({ exit: EXIT.unfinished, reason: `It spent its budget_usd of $${plan.spec.runtime.budget_usd}.` });
  }

  readonly #budgetLeftUsd = (): number | undefined => {
    const budget = this.#uses.plan.spec.runtime.budget_usd;
    return budget === undefined ? undefined : Math.max(0, budget - this.#uses.journal.state.costUsd);
  };
}
