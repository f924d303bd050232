import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { AttemptResult, Usage } from '../../state/attempt-result.ts';
import { AttemptLog } from '../../state/journal/attempt-log.ts';
import type { RunEvent } from '../../state/journal/events.ts';
import type { Journal } from '../../state/journal/writer.ts';
import { lastLineOf } from '../../sys/text/phrases.ts';
import type { Checkpoints, Connection } from '../../work/attempt.ts';
import { Cancellation, type Controls } from '../control/controls.ts';

const MAX_RUN_LOG_BYTES = 256 * 1024 * 1024;

type Start = Omit<RunEvent & { type: 'attempt_started' }, 'type' | 'attempt'>;
type Work = (connection: Connection, serial: number) => Promise<AttemptResult>;

function checkpointsOf(journal: Journal, id: string, attempt: number): Checkpoints {
  const { checkpoints } = journal.state;
  return {
    get: (key) => checkpoints.get(id)?.get(key)?.result,
    save: (checkpoint) => journal.emit({ type: 'step', attempt, id, ...checkpoint }),
    snapshot: () => [...(checkpoints.get(id)?.values() ?? [])].at(-1)?.snapshot,
    forget() {
      if (checkpoints.has(id)) journal.emit({ type: 'steps_forgotten', id });
    },
  };
}

/** Gives attempts their serial numbers, logs and journal entries. */
export class AttemptJournal {
  readonly #journal: Journal;
  readonly #controls: Controls;
  /** Sizes by path, oldest first. */
  readonly #logs = new Map<string, number>();
  #logBytes = 0;

  constructor(journal: Journal, controls: Controls) {
    this.#journal = journal;
    this.#controls = controls;
  }

  start(start: Start, work: Work): Promise<AttemptResult> {
    const { attempts, carriedOver } = this.#journal.state;
    const attempt = carriedOver.attempts + attempts + 1;
    this.#journal.emit({ type: 'attempt_started', attempt, ...start });
    return this.finish(attempt, start.id, work);
  }

  /** For an attempt that the journal has as started. */
  finish(attempt: number, id: string, work: Work): Promise<AttemptResult> {
    return this.#controls.cancellable(attempt, (signal) => this.#finish(attempt, id, work, signal));
  }

  async #finish(attempt: number, id: string, work: Work, signal: AbortSignal): Promise<AttemptResult> {
    const journal = this.#journal;
    const logFile = journal.store.logPath(journal.id, attempt);
    const logPath = join(journal.store.root, logFile);
    const attemptLog = new AttemptLog(logPath);
    const log = (output: Buffer | string): void => {
      const chunk = typeof output === 'string' ? Buffer.from(output) : output;
      attemptLog.write(chunk);
      const line = lastLineOf(chunk);
      if (line) journal.show({ type: 'output', attempt, line });
    };
    const spend = (usage: Usage): void => journal.emit({ type: 'spent', attempt, ...usage });
    const reached = (step: string, line?: string): void => {
      journal.show({ type: 'reached', attempt, step });
      if (line) journal.show({ type: 'output', attempt, line });
    };
    const checkpoints = checkpointsOf(journal, id, attempt);
    const mayStart = (): Promise<AbortSignal> => this.#controls.mayStart(signal);

    let result: AttemptResult = { outcome: 'interrupted' };
    try {
      result = await work(
        { key: journal.attemptKey(attempt), signal, logFile, log, spend, checkpoints, reached, mayStart },
        attempt,
      );
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      // Whoever cancels an attempt does not want it carried on from where it was.
      if (signal.reason instanceof Cancellation) checkpoints.forget();
      journal.emit({
        type: 'attempt_finished',
        attempt,
        id,
        ...result,
        ...(attemptLog.size > 0 && { logged: true }),
      });
      this.#controls.wake();
      attemptLog.close();
    }
    if (attemptLog.size > 0) this.#dropOldLogs(logPath, attemptLog.size);
    return result;
  }

  /** A run under `--watch` may never end, so its logs need a bound of their own. */
  #dropOldLogs(newest: string, size: number): void {
    this.#logs.set(newest, size);
    this.#logBytes += size;
    for (const [path, bytes] of this.#logs) {
      if (this.#logBytes <= MAX_RUN_LOG_BYTES) return;
      rmSync(path, { force: true });
      this.#logs.delete(path);
      this.#logBytes -= bytes;
    }
  }
}
