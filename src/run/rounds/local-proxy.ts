import { EXIT } from '../../errors.ts';
import { captureTail } from '../../exec/capture.ts';
import type { Ending } from '../../journal/events.ts';
import { indent, lastLines, oneLine } from '../../text/phrases.ts';
import type { Run } from './run.ts';

/** Runs the local proxy. Its failure turns a clean ending into exit 1, and is a warning beside any other. */
export async function runFinalProxy(run: Run, ending: Ending): Promise<Ending> {
  const { loop, settings, journal, controls } = run;
  const command = loop.spec.local_proxy_command;
  if (!command || settings.skipLocalCheck || controls.attemptSignal.aborted) return ending;

  journal.show({ type: 'doing', text: 'running the local proxy' });
  const { exitCode, timedOut, output } = await captureTail(command, {
    cwd: loop.root,
    env: { LOOP_WRITE_MODE: settings.writeMode, LOOP_STATE_FILE: run.stateFile },
    timeoutMs: loop.spec.runtime.timeout,
    signal: controls.signal,
  });
  if (exitCode === 0 && !timedOut) {
    journal.inform(`The local proxy passed: ${oneLine(command)}`);
    return ending;
  }
  const how = timedOut ? 'timed out' : `exited ${exitCode}`;
  const reason = `The local proxy ${how}: ${oneLine(command)}\n${indent(lastLines(output, 20))}`.trimEnd();
  if (ending.exit === EXIT.done) return { exit: EXIT.failed, reason };
  journal.warn(reason);
  return ending;
}
