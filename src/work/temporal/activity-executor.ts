import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { CommandRunner } from '../../spec/commands/runner.ts';
import { type AttemptResult, isOffered, type Usage } from '../../state/attempt-result.ts';
import type { Target } from '../../state/target.ts';
import { EXIT, LoopError, messageOf, OutageError } from '../../sys/errors.ts';
import { Tail } from '../../sys/processes/tail.ts';
import { parseJson } from '../../sys/text/json.ts';
import { count, lastLineOf, oneLine } from '../../sys/text/phrases.ts';
import { Budget } from '../agents/budget.ts';
import type { Attempt, Checkpoints } from '../attempt.ts';
import type { Worked } from '../isolation/isolation.ts';
import { attemptIn } from '../isolation/relocate.ts';
import { resultOfSetback } from '../setback.ts';
import type { RunPlan } from '../workers/plan.ts';
import {
  type ActivityInput,
  activityInputSchema,
  MAX_LOG_BYTES,
  type Progress,
  planHashes,
  type Reply,
} from './messages.ts';
import { packPatch, TOO_LARGE, unpackPatch } from './patch.ts';

/** They serve only for a hint. */
const MAX_OMISSIONS = 500;

/** An attempt that moves to another machine leaves its files behind, so its steps start over there. */
const NO_CHECKPOINTS: Checkpoints = { get: () => undefined, save() {}, snapshot: () => undefined, forget() {} };

type Answer = Pick<Reply, 'edits'> & { work: AttemptResult };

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

  reply(answer: Answer): Reply {
    const leftOut = this.#tail.total - MAX_LOG_BYTES;
    return {
      ...this.progress,
      ...answer,
      log: `${leftOut > 0 ? `[${count(leftOut, 'byte')} left out]\n` : ''}${this.#tail.text()}`,
    };
  }
}

const halted = (symptom: string, message: string, exit: number = EXIT.needsPerson): AttemptResult => ({
  outcome: 'infra',
  symptom,
  halt: { exit, message },
});

/** A reason not to make an attempt, as it would follow "It refused an attempt that". */
export class Objection extends Error {}

/** What decides where an attempt is made. */
export interface Demand extends Pick<ActivityInput, 'writeMode' | 'repository'> {
  returnsChange: boolean;
}

/** A project on this machine, with its worker and its isolation. */
export interface Workplace {
  root: string;
  work(attempt: Attempt): Promise<Worked>;
}

/** Makes a run's attempts with this machine's own spec, and the same workers that a local run uses. */
export class ActivityExecutor {
  readonly #hashes: ActivityInput['plan'];
  readonly #runner: CommandRunner;
  readonly #workplaceFor: (demand: Demand) => Promise<Workplace>;

  constructor(plan: RunPlan, runner: CommandRunner, workplaceFor: (demand: Demand) => Promise<Workplace>) {
    this.#hashes = planHashes(plan);
    this.#runner = runner;
    this.#workplaceFor = workplaceFor;
  }

  /** Never rejects. If `signal` aborts, its reason is the result. */
  async execute(message: unknown, report: ActivityReport, signal: AbortSignal): Promise<Answer> {
    const { work, edits } = await this.#execute(message, report, signal).catch(
      (error: unknown): Answer => ({ work: signal.aborted ? signal.reason : resultOfError(error) }),
    );
    return { work: this.#runner.secrets.mask(work), edits };
  }

  async #execute(message: unknown, report: ActivityReport, signal: AbortSignal): Promise<Answer> {
    const input = activityInputSchema.safeParse(message).data;
    if (!input) throw new Objection('is from another release of create-loop. Install the same on both.');
    this.#requireSamePlan(input);
    signal.throwIfAborted();
    const { writeMode, repository, base, refusedPatch } = input;
    const { root, work } = await this.#workplaceFor({ writeMode, repository, returnsChange: base !== undefined });
    const patch = refusedPatch && this.#runner.temp.newPath('refused-');
    try {
      if (patch) writeFileSync(patch, (await unpackPatch(refusedPatch)) ?? '');
      return await this.#answerFor(await work(attemptIn(root, { ...this.#attemptFor(input, report, signal), patch })));
    } finally {
      if (patch) rmSync(patch, { force: true });
    }
  }

  #requireSamePlan({ plan }: ActivityInput): void {
    const differing = Object.keys({ ...plan, ...this.#hashes }).filter((name) => plan[name] !== this.#hashes[name]);
    if (differing.length === 0) return;
    throw new Objection(
      `was made for a different spec. These differ: ${oneLine(differing.join(', '), 300)}.\n  Update its checkout, and start it again.`,
    );
  }

  #attemptFor(input: ActivityInput, { log, reached, spend, progress }: ActivityReport, signal: AbortSignal): Attempt {
    const { key, base, startFrom, round, number, rung, writeMode, evidence, waived, budgetLeftUsd: budget } = input;
    const targets = input.targets.map(({ id, record }): Target => ({ id, record: parseJson(record) }));
    // The ledger stays with the run. Commands that read LOOP_STATE_FILE still find a file.
    const stateFile = join(this.#runner.temp.folder, 'ledger.jsonl');
    writeFileSync(stateFile, '');
    return {
      ...{ key, base, startFrom, round, number, rung, writeMode, evidence, waived },
      ...{ stateFile, signal, log, reached, spend },
      target: targets[0] as Target,
      batch: input.isBatch ? targets : undefined,
      runner: this.#runner,
      cwd: input.root,
      logFile: '',
      checkpoints: NO_CHECKPOINTS,
      withAllowance: new Budget(() => budget && budget - (progress.usage?.cost_usd ?? 0)).withAllowance,
    };
  }

  async #answerFor(worked: Worked): Promise<Answer> {
    if (worked.kind === 'acted' || !worked.patch) return { work: worked.result };
    if (worked.kind === 'stopped') {
      // These edits are only to be kept, and it may be for a secret in them that they were refused.
      const patch = await packPatch(this.#runner.secrets.mask(worked.patch));
      const work = isOffered(worked.result) ? { ...worked.result, reportedFailure: true } : worked.result;
      return { work, edits: patch ? { patch, omissions: { ignored: [], repositories: [] } } : undefined };
    }
    const patch = await packPatch(worked.patch);
    const omissions = { ...worked.omissions, ignored: worked.omissions.ignored.slice(0, MAX_OMISSIONS) };
    return patch ? { work: worked.result, edits: { patch, omissions } } : { work: TOO_LARGE };
  }
}

function resultOfError(error: unknown): AttemptResult {
  if (error instanceof Objection) return halted('refused by the worker', `It refused an attempt that ${error.message}`);
  if (error instanceof OutageError) return resultOfSetback(error);
  return halted('the worker failed', messageOf(error), error instanceof LoopError ? error.exitCode : EXIT.failed);
}
