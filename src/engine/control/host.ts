import { constants } from 'node:os';
import type { Ending } from '../../state/journal/events.ts';
import type { Journal } from '../../state/journal/writer.ts';
import type { Lock } from '../../state/lock.ts';
import { EXIT, expectedError, LoopError } from '../../sys/errors.ts';
import { formatDuration } from '../../sys/text/duration.ts';
import { type Controls, Interruption } from './controls.ts';
import { type ControlReply, type ControlRequest, mailboxOf } from './requests.ts';

const HEARTBEAT_MS = 100;

export interface Hosting {
  lock: Lock;
  journal: Journal;
  controls: Controls;
  /** Abort it with a signal's name, such as `SIGINT`, to suspend the run. */
  signal?: AbortSignal;
  /** Asked again and again, since a replan may change it. */
  maxDuration?(): number | undefined;
  /** More upkeep, done with the run's own. */
  onHeartbeat?(): void;
  onReplan?(dryRun: boolean): Promise<ControlReply>;
}

export const isSuspension = ({ exit }: Ending): boolean => exit > 128;

/** A run that was suspended stays unfinished, for the same command to carry on. */
export function journalEnding(journal: Journal, ending: Ending): void {
  if (isSuspension(ending)) journal.emit({ type: 'run_suspended', ...ending });
  else journal.finish(ending);
}

export function suspension(cause: unknown): Interruption {
  const name = String(cause) in constants.signals ? (cause as NodeJS.Signals) : 'SIGINT';
  return new Interruption({ exit: 128 + constants.signals[name], reason: `It was ended by ${name}.` });
}

/** For a signal that comes before there is a run to suspend. */
export function suspendedEarly(cause: unknown): LoopError {
  const { exit, reason } = suspension(cause).ending;
  return new LoopError(reason, exit);
}

/** How a run that threw `error` ends. A fault in create-loop itself is thrown on. */
export function endingFor(error: unknown): Ending {
  if (error instanceof Interruption) return error.ending;
  const expected = expectedError(error);
  if (!expected) throw error;
  return { exit: expected.exitCode, reason: expected.message };
}

function holdToDuration(controls: Controls, startedAt: number, limit: number | undefined): void {
  if (limit === undefined || Date.now() - startedAt < limit) return;
  controls.end(
    { exit: EXIT.unfinished, reason: `It reached its max_duration of ${formatDuration(limit)}.` },
    { now: true },
  );
}

/** Runs `body` while keeping the run visible and answerable from other terminals, and its journal safe. */
export async function host(
  { lock, journal, controls, signal, maxDuration, onHeartbeat, onReplan }: Hosting,
  body: () => Promise<Ending>,
): Promise<Ending> {
  const { state, store } = journal;
  const mailbox = mailboxOf(store, lock.token);

  const runningSince = Date.now() - state.elapsedMs - state.carriedOver.elapsed_ms;
  let answering = Promise.resolve();

  function announce(): void {
    const attempts = [...state.active.values()].map(({ serial, targets, rung, step, startedAt }) => ({
      attempt: serial,
      ids: targets.map(({ id }) => id),
      rung: state.hasRungs ? rung + 1 : undefined,
      step,
      started_at: new Date(startedAt).toISOString(),
    }));
    lock.announce({
      run: journal.id,
      state: state.activity,
      round: state.round.number,
      rounds_left: state.roundsLeft,
      active: attempts.flatMap(({ ids }) => ids),
      attempts,
      doing: state.doing,
    });
  }

  async function answer(request: ControlRequest): Promise<ControlReply> {
    if (request.action === 'replan')
      return onReplan?.(request.dryRun ?? false) ?? { ok: false, message: 'This run has no spec.' };
    const reply = controls.answer(request);
    // Before the reply, so that a `status` that follows it is up to date.
    announce();
    return reply;
  }

  function beat(): void {
    try {
      journal.secure();
      onHeartbeat?.();
      holdToDuration(controls, runningSince, maxDuration?.());
      // One at a time, and not after the run has ended.
      answering = answering.then(() => mailbox.answerWaiting(answer)).catch((error) => controls.abort(error));
      announce();
    } catch (error) {
      controls.abort(error);
    }
  }

  const suspend = (): void => controls.abort(suspension(signal?.reason));
  const heartbeat = setInterval(beat, HEARTBEAT_MS);
  signal?.addEventListener('abort', suspend);
  try {
    if (signal?.aborted) suspend();
    beat();
    return await body();
  } catch (error) {
    return endingFor(error);
  } finally {
    clearInterval(heartbeat);
    await answering;
    signal?.removeEventListener('abort', suspend);
    mailbox.close();
  }
}
