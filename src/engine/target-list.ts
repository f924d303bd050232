import { isDeepStrictEqual } from 'node:util';
import type { Delivery } from '../deliver/delivery.ts';
import { DiscoveryError } from '../measure/command.ts';
import type { Measurement } from '../measure/compare.ts';
import { countByRule } from '../measure/findings.ts';
import type { Measurer } from '../measure/measurer.ts';
import { readingsOf } from '../measure/numbers/numbers.ts';
import type { CommandContext } from '../spec/commands/context.ts';
import type { Journal } from '../state/journal/writer.ts';
import type { Target } from '../state/target.ts';
import { OutageError } from '../sys/errors.ts';
import type { CurrentPlan } from './current-plan.ts';

/** The latest discovery. */
export class TargetList {
  measurement: Measurement = { targets: new Map() };
  /** Set if a change is proposed, and counts only once somebody has merged it. */
  readonly delivery?: Delivery;
  readonly #plan: CurrentPlan;
  readonly #measurer: Measurer;
  readonly #journal: Journal;
  readonly #stateFile: string;
  #takenAt = 0;
  #counted?: Map<string, Target>;

  constructor(plan: CurrentPlan, measurer: Measurer, journal: Journal, stateFile: string, delivery?: Delivery) {
    this.delivery = delivery;
    this.#plan = plan;
    this.#measurer = measurer;
    this.#journal = journal;
    this.#stateFile = stateFile;
  }

  get targets(): Map<string, Target> {
    return this.measurement.targets;
  }

  get isStale(): boolean {
    return Date.now() - this.#takenAt >= this.#plan.spec.runtime.refresh_after;
  }

  /** A target as it stands after whatever has landed since. Undefined if it has gone. */
  current(id: string): Target | undefined {
    return this.delivery ? this.delivery.current(id) : (this.#measurer.latest?.() ?? this).targets.get(id);
  }

  /** Rebuilds it in the middle of a round. False if that failed: the survey that follows says whether the run can go on. */
  async refresh(signal: AbortSignal): Promise<boolean> {
    try {
      await this.rebuild(signal);
      return true;
    } catch (error) {
      if (error instanceof DiscoveryError || error instanceof OutageError) this.#journal.warn(error.message);
      else if (!signal.aborted) throw error;
      return false;
    }
  }

  /** Journals the findings of the run's targets, or its numbers, if they have changed. */
  countFindings(): void {
    const measurement = this.#measurer.latest?.() ?? this.measurement;
    const { targets } = measurement;
    if (measurement.numbers) {
      const numbers = readingsOf(measurement);
      if (!isDeepStrictEqual(numbers, this.#journal.state.numbers)) this.#journal.emit({ type: 'measured', numbers });
      return;
    }
    if (targets === this.#counted || !this.#plan.spec.target_discovery_command.some(({ format }) => format)) return;
    this.#counted = targets;

    const { state } = this.#journal;
    const changed = [...state.targets.values()].flatMap(({ id, finding_count }): [string, number][] => {
      const amount = targets.get(id)?.findings?.length ?? 0;
      return amount === finding_count ? [] : [[id, amount]];
    });
    const by_rule = countByRule(
      [...targets.values()].filter(({ id }) => state.targets.has(id) || !this.#plan.settings.only),
    );
    if (changed.length > 0 || !isDeepStrictEqual(by_rule, state.findings?.now))
      this.#journal.emit({ type: 'counted', targets: changed, by_rule });
  }

  /** What the next discovery is told. */
  get context(): CommandContext {
    const { number, phase } = this.#journal.state.round;
    const round = phase === 'playing' ? number : number + 1;
    return { round, writeMode: this.#plan.settings.writeMode, stateFile: this.#stateFile };
  }

  async rebuild(signal: AbortSignal): Promise<void> {
    const { warnings, ...measurement } = await this.#measurer.list(this.context, signal);
    if (warnings.length > 0) this.#journal.warn(warnings.join('\n'));
    this.measurement = measurement;
    this.#counted = undefined;
    this.#takenAt = Date.now();
  }
}
