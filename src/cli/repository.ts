import { renderBrief } from '../author/artifacts/doc.ts';
import { inspectLoop } from '../engine/check/inspect.ts';
import { suspension } from '../engine/control/host.ts';
import { pilotLoop } from '../engine/pilot/pilot.ts';
import { Borrower } from '../engine/repositories/borrower.ts';
import { prepareRepository } from '../engine/repositories/clone.ts';
import type { FromRepository, Outcome, Task, ToRepository } from '../engine/repositories/messages.ts';
import { runLoop } from '../engine/run-loop.ts';
import { settingsFor } from '../engine/settings.ts';
import { eventLine } from '../report/event-lines.ts';
import { withRunner } from '../spec/commands/runner.ts';
import type { Loop } from '../spec/loop.ts';
import type { RunListener } from '../state/journal/writer.ts';
import { EXIT, expectedError, UsageError } from '../sys/errors.ts';
import { endingSignal } from './unattended.ts';

/** What the coordinator can no longer hear is dropped. */
const send = (message: FromRepository, onSent = (): void => {}): void => void process.send?.(message, onSent);

const onEvent: RunListener = (event, state) => {
  const text = eventLine(event, state);
  if (text) send({ type: 'line', text });
  if (event.type === 'notice' && event.level === 'warning') send({ type: 'warning', text: event.text });
  if (event.type === 'doing' ? event.ms : event.type === 'control' && event.activity === 'paused')
    send({ type: 'idle' });
};

async function perform(loop: Loop, task: Task, shared: Borrower, signal: AbortSignal): Promise<unknown> {
  const isForLooking =
    task.kind === 'check' || (task.kind === 'run' && settingsFor(loop, task.flags).writeMode === 'diagnostic_only');
  await withRunner((runner) => prepareRepository(loop, runner, { signal, isForLooking }));
  if (task.kind === 'run') return runLoop(loop, { ...task.flags, shared, signal, onEvent }, renderBrief);
  if (task.kind === 'pilot') return pilotLoop(loop, { ...task.flags, shared, signal, onEvent }, renderBrief);
  return inspectLoop(loop, {
    ...task.flags,
    signal,
    onEvent: (event) => event.type === 'warning' && send({ type: 'warning', text: event.message }),
  });
}

/** The process for one repository of a loop. It does the task that its coordinator sends, and does not outlive that. */
export default async function repository(): Promise<number> {
  if (!process.send) throw new UsageError('This command is only for create-loop itself.');
  const ending = new AbortController();
  const signal = AbortSignal.any([ending.signal, endingSignal()]);
  const borrower = new Borrower(send);
  process.on('disconnect', () => ending.abort('SIGHUP'));
  const { loop, task } = await new Promise<ToRepository & { type: 'start' }>((start) =>
    process.on('message', (message: ToRepository) => {
      if (message.type === 'start') start(message);
      else if (message.type === 'suspend') ending.abort('SIGTERM');
      // A clone may take minutes.
      else if ('action' in message && message.action === 'stop_now' && !borrower.isFollowing) ending.abort('SIGTERM');
      else borrower.receive(message);
    }),
  );

  const outcome = await perform(loop, task, borrower, signal).then(
    (report): Outcome<unknown> => ({ report }),
    (error: unknown): Outcome<unknown> => {
      if (signal.aborted) return { failure: suspension(signal.reason).ending };
      const expected = expectedError(error);
      if (expected) return { failure: { exit: expected.exitCode, reason: expected.message } };
      process.disconnect();
      throw error;
    },
  );
  send({ type: 'ended', outcome }, () => process.connected && process.disconnect());
  return EXIT.done;
}
