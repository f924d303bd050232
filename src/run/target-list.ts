import type { Journal } from '../journal/writer.ts';
import type { World } from '../landing/world.ts';
import type { Target } from '../targets/identity.ts';
import type { CurrentPlan } from './current-plan.ts';

/** The latest discovery. */
export class TargetList {
  targets = new Map<string, Target>();
  readonly #plan: CurrentPlan;
  readonly #world: World;
  readonly #journal: Journal;
  readonly #stateFile: string;
  #takenAt = 0;

  constructor(plan: CurrentPlan, world: World, journal: Journal, stateFile: string) {
    this.#plan = plan;
    this.#world = world;
    this.#journal = journal;
    this.#stateFile = stateFile;
  }

  get isStale(): boolean {
    return Date.now() - this.#takenAt >= this.#plan.spec.runtime.refresh_after;
  }

  /** A target as it stands after whatever has landed since. Undefined if it has gone. */
  current(id: string): Target | undefined {
    return (this.#world.latest?.() ?? this).targets.get(id);
  }

  async rebuild(signal: AbortSignal): Promise<void> {
    const { settings } = this.#plan;
    const { number, phase } = this.#journal.state.round;
    const context = {
      round: phase === 'playing' ? number : number + 1,
      writeMode: settings.writeMode,
      stateFile: this.#stateFile,
    };
    const { targets, warnings } = await this.#world.list(context, signal);
    if (warnings.length > 0) this.#journal.warn(warnings.join('\n'));
    this.targets = targets;
    this.#takenAt = Date.now();
  }
}
