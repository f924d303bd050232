import type { CommandRunner } from '../exec/runner.ts';
import type { Journal } from '../journal/writer.ts';
import { discover } from '../targets/discover.ts';
import type { Target } from '../targets/identity.ts';
import type { CurrentPlan } from './current-plan.ts';

/** The latest discovery. */
export class TargetList {
  targets = new Map<string, Target>();
  readonly #plan: CurrentPlan;
  readonly #runner: CommandRunner;
  readonly #journal: Journal;
  readonly #stateFile: string;
  #takenAt = 0;

  constructor(plan: CurrentPlan, runner: CommandRunner, journal: Journal, stateFile: string) {
    this.#plan = plan;
    this.#runner = runner;
    this.#journal = journal;
    this.#stateFile = stateFile;
  }

  get isStale(): boolean {
    return Date.now() - this.#takenAt >= this.#plan.spec.runtime.refresh_after;
  }

  async rebuild(signal: AbortSignal): Promise<void> {
    const { loop, settings } = this.#plan;
    const { number, phase } = this.#journal.state.round;
    const context = {
      round: phase === 'playing' ? number : number + 1,
      writeMode: settings.writeMode,
      stateFile: this.#stateFile,
    };
    const { targets, warnings } = await discover(this.#runner, loop.spec, { root: loop.root, context, signal });
    if (warnings.length > 0) this.#journal.warn(warnings.join('\n'));
    this.targets = targets;
    this.#takenAt = Date.now();
  }
}
