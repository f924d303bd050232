import { describeExit } from '../../spec/commands/roles.ts';
import type { Journal } from '../../state/journal/writer.ts';
import type { Ledger } from '../../state/ledger/ledger.ts';
import type { Target } from '../../state/target.ts';
import { lastLines } from '../../sys/text/phrases.ts';
import type { CurrentPlan } from '../current-plan.ts';
import type { TargetCommands } from '../target-commands.ts';
import type { Decision } from './observation.ts';

/** Tells a person, once, of a target that needs one. */
export class Notifier {
  readonly #plan: CurrentPlan;
  readonly #commands: TargetCommands;
  readonly #ledger: Ledger;
  readonly #journal: Journal;
  /** Targets whose `notify` has failed. The next run tries again. */
  readonly #failed = new Set<string>();

  constructor(plan: CurrentPlan, commands: TargetCommands, ledger: Ledger, journal: Journal) {
    this.#plan = plan;
    this.#commands = commands;
    this.#ledger = ledger;
    this.#journal = journal;
  }

  /** The ledger remembers a success, so neither a crash nor a later run repeats it. */
  async notify(target: Target, { status, why }: Decision, signal: AbortSignal): Promise<void> {
    const command = this.#plan.spec.runtime.notify;
    const { writeMode, isPilot } = this.#plan.settings;
    if (!command || writeMode === 'diagnostic_only' || isPilot) return;
    if (this.#ledger.standings.of(target.id).notified || this.#failed.has(target.id)) return;

    const options = { role: 'notify', context: { status, reason: why.reason }, signal } as const;
    const result = await this.#commands.run(command, this.#commands.assignmentFor(target), options);
    if (result.answer === 'passed') return this.#ledger.append({ target: target.id, outcome: 'notified' });
    this.#failed.add(target.id);
    this.#journal.warn(`notify ${describeExit(result)} for ${target.id}: ${lastLines(result.output, 1)}`);
  }
}
