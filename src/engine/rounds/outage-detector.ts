import { join } from 'node:path';
import { readLogTail } from '../../state/journal/attempt-log.ts';
import type { FinishedAttempt } from '../../state/journal/work-state.ts';
import type { Journal } from '../../state/journal/writer.ts';
import type { Standings } from '../../state/ledger/standings.ts';
import { showsOutage } from '../../work/symptom.ts';
import type { TargetCommands } from '../target-commands.ts';

/** Enough for the stack that follows an error's message. */
const LAST_LINES = 12;

/** Tells an outage from a target's failure: by `health` and, whether or not there is one, by how workers fail. */
export class OutageDetector {
  readonly #journal: Journal;
  readonly #standings: Standings;
  readonly #commands: TargetCommands;
  /** Since the last success: by target, the latest attempt that failed as in an outage. */
  readonly #suspects = new Map<string, { serial: number; isOwnFault: boolean }>();
  #lastSuccessAt = 0;

  constructor(journal: Journal, standings: Standings, commands: TargetCommands) {
    this.#journal = journal;
    this.#standings = standings;
    this.#commands = commands;
  }

  /** Whether `health` passes. If not, the round ends, and the `failed` attempts do not count. */
  async isHealthy(signal: AbortSignal, failed: number[] = []): Promise<boolean> {
    try {
      const why = await this.#commands.askHealth(signal);
      if (why) this.#declare(why, failed);
      return !why;
    } catch (error) {
      if (signal.aborted) return false;
      throw error;
    }
  }

  /** Takes in how the attempt on `ids` has just ended. */
  async observe(ids: string[], signal: AbortSignal): Promise<void> {
    const ended = ids.flatMap((id) => this.#journal.state.unjudged.get(id) ?? []);
    if (ended.some(({ result }) => result.outcome === 'finished' || result.commit)) {
      this.#suspects.clear();
      this.#lastSuccessAt = Date.now();
      return;
    }
    const failed = ended.find(({ result }) => result.outcome === 'failed');
    if (!failed || !(await this.isHealthy(signal, [failed.serial])) || !this.#showsOutage(failed)) return;

    const { failures, outageAt = Number.POSITIVE_INFINITY } = this.#standings.of(failed.id);
    const { symptom } = failed.result;
    // Others have succeeded since it last failed so, or that failure has already been counted against it.
    const isOwnFault = outageAt < this.#lastSuccessAt || failures.some((row) => row.symptom === symptom);
    this.#suspects.set(failed.id, { serial: failed.serial, isOwnFault });
    const suspects = [...this.#suspects.values()];
    if (suspects.filter((suspect) => !suspect.isOwnFault).length < 2) return;
    this.#declare(
      `one target after another fails with: ${symptom}`,
      suspects.map(({ serial }) => serial),
    );
  }

  /** The log of a change that was refused ends with a gate's words, and not the worker's. */
  #showsOutage({ serial, result: { symptom, reason, patch } }: FinishedAttempt): boolean {
    const { store, id } = this.#journal;
    const lastWords = (): string => readLogTail(join(store.root, store.logPath(id, serial)), LAST_LINES);
    return patch === undefined && showsOutage([lastWords(), reason, symptom].join('\n'));
  }

  #declare(why: string, attempts: number[]): void {
    this.#journal.emit({ type: 'outage', attempts });
    this.#journal.warn(`An outage, so no attempt starts for now: ${why}`);
  }
}
