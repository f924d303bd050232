import { setTimeout as sleep } from 'node:timers/promises';
import type { AttemptFiles } from '../../spec/commands/attempt-files.ts';
import type { CommandContext } from '../../spec/commands/context.ts';
import { loopVariables } from '../../spec/commands/variables.ts';
import type { Loop } from '../../spec/loop.ts';
import { type Checkpoint, checkpointKey, type StepResult } from '../../state/checkpoint.ts';
import type { Variables } from '../../sys/processes/environment.ts';
import { isObject, type JsonObject } from '../../sys/text/json.ts';
import type { Attempt } from '../attempt.ts';
import type { StepContext as PublicContext } from './api.ts';
import { runShell, type ShellOptions } from './command.ts';
import { EndAttempt, failure, success } from './result.ts';
import { Scope, variableTooLarge } from './scope.ts';

/** The state and services that all the steps of one attempt share. */
export interface AttemptEnvironment {
  loop: Loop;
  attempt: Attempt;
  files: AttemptFiles;
  /** What the verdict should mention although no step failed of it, such as a command that an agent was refused. */
  notes: Set<string>;
  /** A temporary folder, created on first use and removed when the attempt ends. */
  scratch(): string;
  /** Masks secrets in what is to be stored or shown. */
  redact<Value>(value: Value): Value;
  /** Runs `task` within the concurrency limit. Throws `Replanned` if the plan has changed while it waited. */
  atBoundary<Value>(task: () => Promise<Value>): Promise<Value>;
}

/** A running step's position and variables, and the services that it may use. */
export class StepContext implements PublicContext {
  stage: AttemptEnvironment;
  signal: AbortSignal;
  scope = new Scope();
  last: StepResult = success(null);
  iter: { index: number; previous: unknown } = { index: 1, previous: '' };
  step: { label: string; fingerprint: string; save?: string } = { label: '', fingerprint: '' };
  /** The iterations and jumps so far. With the step's fingerprint, it identifies one execution of a step. */
  position = '';
  /** The position as shown to the user, such as `3/20 › 2/3`. */
  iterations = '';
  /** Whether a command's value must be all of its output, and not only the end. */
  readsValues?: boolean;

  constructor(stage: AttemptEnvironment, signal: AbortSignal) {
    this.stage = stage;
    this.signal = signal;
  }

  with(changes: Partial<StepContext>): StepContext {
    return Object.assign(new StepContext(this.stage, this.signal), this, changes);
  }

  names(): JsonObject {
    const { target, evidence } = this.stage.attempt;
    return {
      target: { ...(isObject(target.record) && target.record), ...target },
      vars: this.scope.values(),
      last: { ok: this.last.ok, value: this.last.value },
      iter: this.iter,
      evidence,
    };
  }

  /** The context that a command's `LOOP_` variables are built from. */
  commandContext(command = ''): CommandContext {
    const previous = typeof this.iter.previous === 'string' ? this.iter.previous.slice(-16_000) : '';
    const saved = this.scope.forCommands(this.stage.scratch, command);
    return { ...this.stage.files.context, saved, iteration: this.iter.index, previous };
  }

  env(): Variables {
    return loopVariables('worker', this.commandContext());
  }

  async shell(command: string, { parse, files }: ShellOptions = {}): Promise<StepResult> {
    const context = this.commandContext(command);
    const tooLarge = variableTooLarge(command, context.saved);
    if (tooLarge) return failure(`${tooLarge} is past 100 KiB, so read the file that ${tooLarge}_FILE names`);
    parse ??= this.readsValues ? 'text' : undefined;
    return runShell(this.stage.attempt, command, { parse, files, context, signal: this.signal });
  }

  recall(part = ''): StepResult | undefined {
    const { checkpoints, runner } = this.stage.attempt;
    const stored = checkpoints.get(this.#key(part));
    const whole = stored && runner.secrets.unseal({ value: stored.value });
    if (whole) return { ...stored, ...whole };
    if (!stored || !(part || this.step.save || this.readsValues)) return stored;
    throw new EndAttempt({
      outcome: 'failed',
      symptom: 'a secret was not stored',
      reason: `The value of ${this.step.label} held a secret that no variable holds now, so the steps cannot resume.`,
    });
  }

  /** Journals a step's result, or with `part` something that it must not do twice. */
  async checkpoint(result: StepResult, part = ''): Promise<StepResult> {
    const masked = this.stage.redact({ ...result, value: null });
    const value = this.stage.attempt.runner.secrets.seal(result.value);
    await this.stage.attempt.checkpoints.save(this.asCheckpoint({ ...masked, value }, part));
    return { ...masked, value: result.value };
  }

  asCheckpoint(result: StepResult, part = ''): Checkpoint {
    return { key: this.#key(part), step: this.step.label, iterations: this.iterations || undefined, result };
  }

  async once(part: string, task: () => Promise<StepResult>): Promise<StepResult> {
    return this.recall(part) ?? this.checkpoint(await task(), part);
  }

  async pause(ms: number): Promise<void> {
    if (ms > 0)
      await this.once('pause', () => sleep(Math.min(ms, 2 ** 31 - 1), success(null), { signal: this.signal }));
  }

  #key(part: string): string {
    return checkpointKey(this.step.fingerprint, this.position, part);
  }
}
