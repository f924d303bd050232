import { setTimeout as sleep } from 'node:timers/promises';
import type { AttemptResult } from '../../../state/attempt-result.ts';
import type { Attempt } from '../../attempt.ts';
import { WAITS_FOR_INPUT } from '../../attempt.ts';
import type { Pane } from './pane.ts';

const LOOK_EVERY_MS = 500;
/** Every agent animates its screen while it works, so one that stands still for this many looks is waiting. */
const STILL_LOOKS = 10;

const AT_WORK = 'in its pane';

/** Marks the attempt while its pane waits for input, and returns once the agent has submitted or quit. */
export async function watchPane(
  pane: Pick<Pane, 'screen' | 'exitCode'>,
  isSubmitted: () => boolean,
  { reached, signal }: Pick<Attempt, 'reached' | 'signal'>,
): Promise<AttemptResult> {
  let before: string | undefined;
  let still = 0;
  reached(AT_WORK);
  for (; ; await sleep(LOOK_EVERY_MS)) {
    const screen = await pane.screen();
    const exitCode = pane.exitCode();
    if (isSubmitted() || exitCode === 0) return { outcome: 'finished' };
    signal.throwIfAborted();
    if (exitCode !== undefined) return { outcome: 'failed', symptom: `the agent exited ${exitCode}` };
    if (screen === undefined) return { outcome: 'failed', symptom: 'its pane was closed' };

    const wasWaiting = still >= STILL_LOOKS;
    still = screen === before && screen.trim() ? still + 1 : 0;
    before = screen;
    const isWaiting = still >= STILL_LOOKS;
    if (isWaiting !== wasWaiting) reached(isWaiting ? WAITS_FOR_INPUT : AT_WORK);
  }
}
