import pLimit from 'p-limit';
import { type Assignment, relocate } from '../spec/commands/attempt-files.ts';
import { inProject, type ProjectPlace } from '../spec/commands/place.ts';
import { didNotStart } from '../spec/commands/roles.ts';
import type { CaptureOptions, CommandOutput, CommandRunner } from '../spec/commands/runner.ts';
import { MAX_LOCAL_PARALLEL } from '../spec/runtime.ts';
import type { RunState } from '../state/journal/state.ts';
import type { Ledger } from '../state/ledger/ledger.ts';
import type { Target } from '../state/target.ts';
import { LoopError } from '../sys/errors.ts';
import { commandLine, indent, lastLines } from '../sys/text/phrases.ts';
import { resultFromExit } from '../work/symptom.ts';
import type { CurrentPlan } from './current-plan.ts';

export const notStarted = (field: string, command: string, output: string): LoopError =>
  new LoopError(
    `${field} did not start: ${commandLine(command)}\n${indent(lastLines(output, 5))}\n  Fix it in the spec.`,
  );

/** Runs `health` and the spec's per-target commands, other than the worker and the gates. */
export class TargetCommands {
  readonly #plan: CurrentPlan;
  readonly #runner: CommandRunner;
  readonly #state: RunState;
  readonly #ledger: Ledger;
  /** For evidence. */
  readonly #place: () => Promise<ProjectPlace>;
  /** A fleet may have thousands of attempts under way, but these commands all run on this machine. */
  readonly #limit = pLimit(MAX_LOCAL_PARALLEL);

  constructor(
    plan: CurrentPlan,
    runner: CommandRunner,
    state: RunState,
    ledger: Ledger,
    place: () => Promise<ProjectPlace>,
  ) {
    this.#place = place;
    this.#plan = plan;
    this.#runner = runner;
    this.#state = state;
    this.#ledger = ledger;
  }

  /** What commands are told of a target and its latest attempt. */
  assignmentFor(target: Target): Assignment {
    const { failures, waived = [] } = this.#ledger.standings.of(target.id);
    return {
      target,
      round: Math.max(1, this.#state.round.number),
      number: this.#state.targets.get(target.id)?.number || failures.length + 1,
      writeMode: this.#plan.settings.writeMode,
      stateFile: this.#ledger.path,
      evidence: '',
      waived,
    };
  }

  /** Why `health` fails. Undefined if it passes, or if the spec has none. */
  async askHealth(signal: AbortSignal): Promise<string | undefined> {
    const { root, spec } = this.#plan.loop;
    const { health, discovery_timeout: timeoutMs } = spec.runtime;
    if (!health) return undefined;
    const context = { writeMode: this.#plan.settings.writeMode };
    const result = await this.#limit(() =>
      this.#runner.capture(health, { role: 'health', cwd: root, context, timeoutMs, signal }),
    );
    if (didNotStart(result)) throw notStarted('runtime.health', health, result.output);
    return result.answer === 'passed' ? undefined : `health fails: ${resultFromExit(result, result.output).symptom}`;
  }

  async run(
    command: string,
    assignment: Assignment,
    options: Pick<CaptureOptions, 'role' | 'signal' | 'context' | 'onErrorOutput'>,
  ): Promise<CommandOutput> {
    const { root, spec } = this.#plan.loop;
    const { move, ...place } = options.role === 'evidence' ? await this.#place() : inProject(root);
    return this.#limit(() =>
      this.#runner.attemptFolders.use(relocate(assignment, move), ({ context }) =>
        this.#runner.capture(command, {
          ...options,
          ...place,
          context: { ...context, ...options.context },
          timeoutMs: spec.runtime.timeout,
        }),
      ),
    );
  }
}
