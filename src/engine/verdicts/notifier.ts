import { describeExit } from '../../spec/commands/roles.ts';
import type { Journal } from '../../state/journal/writer.ts';
import type { Ledger } from '../../state/ledger/ledger.ts';
import type { Target } from '../../state/target.ts';
import { groupBy } from '../../sys/group-by.ts';
import { count, lastLines, oneLine, someOf } from '../../sys/text/phrases.ts';
import type { CurrentPlan } from '../current-plan.ts';
import type { TargetCommands } from '../target-commands.ts';
import type { Decision } from './observation.ts';

/** How long more targets with a cause that a person knows of wait for a notification of their own. */
const QUIET_MS = 24 * 60 * 60_000;
const MAX_NAMED = 5;

export interface Settled {
  target: Target;
  decision: Decision;
}

const needsPerson = ({ status, waitsFor }: Decision): boolean =>
  status === 'stuck' || status === 'blocked' || waitsFor === 'approval';

/** Each change that waits for approval is a cause of its own. */
const causeOf = ({ status, why }: Decision): string =>
  oneLine(`${status}: ${why.held ?? why.symptom ?? why.reason}`, 300);

/** Tells a person of the targets that need one, once for each cause. */
export class Notifier {
  readonly #plan: CurrentPlan;
  readonly #commands: TargetCommands;
  readonly #ledger: Ledger;
  readonly #journal: Journal;
  /** Causes whose `notify` has failed. The next run tries again. */
  readonly #failed = new Set<string>();

  constructor(plan: CurrentPlan, commands: TargetCommands, ledger: Ledger, journal: Journal) {
    this.#plan = plan;
    this.#commands = commands;
    this.#ledger = ledger;
    this.#journal = journal;
  }

  /** The ledger remembers a success, so neither a crash nor a later run repeats it. */
  async notify(settled: Settled[], signal: AbortSignal): Promise<void> {
    const { standings } = this.#ledger;
    const untold = settled.filter(({ target, decision }) => needsPerson(decision) && !standings.of(target.id).notified);
    if (untold.length === 0 || !this.#command) return;

    const known = this.#knownCauses();
    for (const [cause, alike] of groupBy(untold, ({ decision }) => causeOf(decision))) {
      const { status, why, waitsFor } = (alike[0] as Settled).decision;
      if (this.#failed.has(cause) || (known.has(cause) && !waitsFor)) continue;
      const targets = alike.map(({ target }) => target);
      if (await this.tell(targets, status, why.reason ?? cause, signal))
        for (const { id } of targets) this.#ledger.append({ target: id, outcome: 'notified', cause });
      else this.#failed.add(cause);
    }
    this.#ledger.flush();
  }

  /** Runs `notify` once. Returns whether a person was told. */
  async tell([first, ...others]: Target[], status: string, why: string, signal: AbortSignal): Promise<boolean> {
    const command = this.#command;
    if (!command || !first) return false;
    const named = someOf(others, MAX_NAMED, ({ id }) => oneLine(id, 100));
    const reason =
      others.length === 0 ? why : `${why}\nThe same goes for ${count(others.length, 'other')}: ${named.join(', ')}`;
    const assignment = { ...this.#commands.assignmentFor(first), batch: [first, ...others], namesFirst: true };
    const result = await this.#commands.run(command, assignment, {
      role: 'notify',
      context: { status, reason },
      signal,
    });
    if (result.answer !== 'passed')
      this.#journal.warn(`notify ${describeExit(result)} for ${first.id}: ${lastLines(result.output, 1)}`);
    return result.answer === 'passed';
  }

  get #command(): string | undefined {
    const { writeMode, isPilot } = this.#plan.settings;
    return writeMode === 'diagnostic_only' || isPilot ? undefined : this.#plan.spec.runtime.notify;
  }

  /** Those that a person has lately been told of, and has not yet dealt with. */
  #knownCauses(): Set<unknown> {
    const causes = new Set<unknown>();
    for (const [, { notified }] of this.#ledger.standings.entries())
      if (notified && Date.now() - Date.parse(String(notified.ts)) < QUIET_MS) causes.add(notified.cause);
    return causes;
  }
}
