import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { CommandRunner } from '../../spec/commands/runner.ts';
import type { AttemptResult, Usage } from '../../state/attempt-result.ts';
import { EXIT, LoopError, messageOf } from '../../sys/errors.ts';
import { Tail } from '../../sys/processes/tail.ts';
import { parseJson } from '../../sys/text/json.ts';
import { count, lastLineOf, oneLine } from '../../sys/text/phrases.ts';
import { Budget } from '../agents/budget.ts';
import type { Attempt, Checkpoints } from '../attempt.ts';
import { attemptIn } from '../isolation/relocate.ts';
import type { RunPlan } from '../workers/plan.ts';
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

/** How this machine makes an attempt. Without `write`, its own write mode is diagnostic_only. */
export interface AttemptMakers {
  write?(attempt: Attempt): Promise<AttemptResult>;
  diagnose(attempt: Attempt): Promise<AttemptResult>;
}

/** Makes a run's attempts with this machine's own spec, and the same workers that a local run uses. */
export class ActivityExecutor {
  readonly #root: string;
  readonly #hashes: ActivityInput['plan'];
  readonly #runner: CommandRunner;
  readonly #makers: AttemptMakers;

  constructor(plan: RunPlan, runner: CommandRunner, makers: AttemptMakers) {
    this.#root = plan.loop.root;
    this.#hashes = planHashes(plan);
    this.#runner = runner;
    this.#makers = makers;
  }

  /** Never rejects. If `signal` aborts, its reason is the result. */
  async execute(message: unknown, report: ActivityReport, signal: AbortSignal): Promise<AttemptResult> {
    const input = activityInputSchema.safeParse(message).data;
    const objection = input
      ? this.#objectionTo(input)
      : 'is from another release of create-loop. Install the same on both.';
    if (!input || objection) return halted('refused by the worker', `It refused an attempt that ${objection}`);
    try {
      signal.throwIfAborted();
      const make = (input.writeMode === 'worker_owned_writes' && this.#makers.write) || this.#makers.diagnose;
      return await make(attemptIn(this.#root, this.#attemptFor(input, report, signal)));
    } catch (error) {
      if (signal.aborted) return signal.reason as AttemptResult;
      return halted('the worker failed', messageOf(error), error instanceof LoopError ? error.exitCode : EXIT.failed);
    }
  }

  #objectionTo({ writeMode, plan }: ActivityInput): string | undefined {
    if (writeMode === 'worker_owned_writes' && !this.#makers.write)
      return 'may write, since its own write mode is diagnostic_only, and a run cannot widen that.';
    const differing = Object.keys({ ...plan, ...this.#hashes }).filter((name) => plan[name] !== this.#hashes[name]);
    if (differing.length === 0) return undefined;
    return `was made for a different spec. These differ: ${oneLine(differing.join(', '), 300)}.\n  Update its checkout, and start it again.`;
  }

  #attemptFor(input: ActivityInput, { log, reached, spend, progress }: ActivityReport, signal: AbortSignal): Attempt {
    const { key, id, round, number, rung, writeMode, evidence, budgetLeftUsd: budget } = input;
    // The ledger stays with the run. Commands that read LOOP_STATE_FILE still find a file.
    const stateFile = join(this.#runner.temp.folder, 'ledger.jsonl');
    writeFileSync(stateFile, '');
    return {
      ...{ key, round, number, rung, writeMode, evidence, stateFile, signal, log, reached, spend },
      target: { id, record: parseJson(input.record) },
      runner: this.#runner,
      cwd: input.root,
      waived: [],
      logFile: '',
      checkpoints: NO_CHECKPOINTS,
      withAllowance: new Budget(() => budget && budget - (progress.usage?.cost_usd ?? 0)).withAllowance,
    };
  }
}
