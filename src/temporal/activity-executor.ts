import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { EXIT, LoopError, messageOf } from '../errors.ts';
import type { AttemptResult } from '../exec/attempt-result.ts';
import { Tail } from '../exec/tail.ts';
import { workspace } from '../exec/workspace.ts';
import type { Attempt, Checkpoints, Usage } from '../journal/attempt.ts';
import { relocate } from '../landing/relocate.ts';
import { chooseDiagnostician, chooseWorker } from '../run/choose-worker.ts';
import type { RunWriteMode } from '../spec/schema.ts';
import { parseJson } from '../text/json.ts';
import { count, lastLineOf, oneLine } from '../text/phrases.ts';
import type { RunPlan } from '../workers/plan.ts';
import type { Choice } from '../workers/replaceable.ts';
import type { Worker } from '../workers/worker.ts';
import {
  type ActivityInput,
  activityInputSchema,
  MAX_LOG_BYTES,
  type Progress,
  planHashes,
  type Reply,
} from './messages.ts';

/** An attempt that moves to another machine leaves its files behind, so its steps start over there. */
const NO_CHECKPOINTS: Checkpoints = { get: () => undefined, save() {}, snapshot: () => undefined, forget() {} };

/** Takes the place of the run's journal and log for one attempt. */
export class ActivityReport {
  readonly progress: Progress;
  readonly #tail = new Tail(MAX_LOG_BYTES);

  constructor(worker: string) {
    this.progress = { worker };
  }

  readonly log = (output: Buffer | string): void => {
    const chunk = Buffer.from(output);
    this.#tail.write(chunk);
    this.progress.line = oneLine(lastLineOf(chunk), 200) || this.progress.line;
  };

  readonly reached = (step: string): void => {
    this.progress.step = step;
  };

  readonly spend = ({ cost_usd, input_tokens, output_tokens }: Usage): void => {
    this.progress.usage ??= { input_tokens: 0, output_tokens: 0 };
    const { usage } = this.progress;
    usage.input_tokens += input_tokens;
    usage.output_tokens += output_tokens;
    if (cost_usd !== undefined) usage.cost_usd = (usage.cost_usd ?? 0) + cost_usd;
  };

  reply(work: AttemptResult): Reply {
    const leftOut = this.#tail.total - MAX_LOG_BYTES;
    return {
      ...this.progress,
      work,
      log: `${leftOut > 0 ? `[${count(leftOut, 'byte')} left out]\n` : ''}${this.#tail.text()}`,
    };
  }
}

const halted = (symptom: string, message: string, exit: number = EXIT.needsPerson): AttemptResult => ({
  outcome: 'infra',
  symptom,
  halt: { exit, message },
});

/** Carries out a run's orders with this machine's own spec, and the same workers that a local run uses. */
export class ActivityExecutor {
  readonly #plan: RunPlan;
  readonly #hashes: ActivityInput['plan'];
  readonly #choice: Choice;
  readonly #writer?: Worker;
  #diagnostician?: Promise<Worker>;

  private constructor(plan: RunPlan, choice: Choice, writer?: Worker) {
    this.#plan = plan;
    this.#hashes = planHashes(plan);
    this.#choice = choice;
    this.#writer = writer;
  }

  static async open(plan: RunPlan, writeMode: RunWriteMode, choice: Choice): Promise<ActivityExecutor> {
    const crew = writeMode === 'worker_owned_writes' ? await chooseWorker(plan, choice) : undefined;
    return new ActivityExecutor(plan, choice, crew?.worker);
  }

  /** Never rejects. If `signal` aborts, its reason is the result. */
  async execute(input: unknown, notes: ActivityReport, signal: AbortSignal): Promise<AttemptResult> {
    const order = activityInputSchema.safeParse(input).data;
    const objection = order
      ? this.#objectionTo(order)
      : 'is from another release of create-loop. Install the same on both.';
    if (!order || objection) return halted('refused by the worker', `It refused an attempt that ${objection}`);
    try {
      signal.throwIfAborted();
      const worker = await this.#workerFor(order);
      return await worker.work(relocate(this.#attemptFor(order, notes, signal), this.#plan.loop.root));
    } catch (error) {
      if (signal.aborted) return signal.reason as AttemptResult;
      return halted('the worker failed', messageOf(error), error instanceof LoopError ? error.exitCode : EXIT.failed);
    }
  }

  async close(): Promise<void> {
    await this.#writer?.close?.();
  }

  #objectionTo({ writeMode, plan }: ActivityInput): string | undefined {
    if (writeMode === 'worker_owned_writes' && !this.#writer)
      return 'may write, since its own write mode is diagnostic_only, and a run cannot widen that.';
    const differing = Object.keys({ ...plan, ...this.#hashes }).filter((name) => plan[name] !== this.#hashes[name]);
    if (differing.length === 0) return undefined;
    return `was made for a different spec. These differ: ${oneLine(differing.join(', '), 300)}.\n  Update its checkout, and start it again.`;
  }

  async #workerFor({ writeMode }: ActivityInput): Promise<Worker> {
    if (writeMode === 'worker_owned_writes' && this.#writer) return this.#writer;
    this.#diagnostician ??= chooseDiagnostician(this.#plan, this.#choice).then(({ worker }) => worker);
    return this.#diagnostician;
  }

  #attemptFor(order: ActivityInput, { log, reached, spend, progress }: ActivityReport, signal: AbortSignal): Attempt {
    const { key, id, round, number, writeMode, evidence, budgetLeftUsd: budget } = order;
    // The ledger stays with the run. Commands that read LOOP_STATE_FILE still find a file.
    const stateFile = join(workspace().folder, 'ledger.jsonl');
    writeFileSync(stateFile, '');
    return {
      ...{ key, round, number, writeMode, evidence, stateFile, signal, log, reached, spend },
      target: { id, record: parseJson(order.record) },
      cwd: order.root,
      waived: [],
      logFile: '',
      checkpoints: NO_CHECKPOINTS,
      budgetLeftUsd: () => (budget === undefined ? undefined : Math.max(0, budget - (progress.usage?.cost_usd ?? 0))),
    };
  }
}
