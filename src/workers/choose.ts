import { UsageError } from '../errors.ts';
import type { Loop } from '../spec/loop.ts';
import { shellWorker } from './shell-worker.ts';
import type { Worker } from './worker.ts';

/** Who does the work: a flag's choice, else the spec's. */
export function chooseWorker({ spec }: Loop, flags: { worker?: string }): Worker {
  const command = flags.worker ?? spec.runtime.worker;
  if (command?.trim()) return shellWorker(command, spec.runtime.timeout);
  throw new UsageError(
    `${spec.loop_slug} has no worker.\n  Add --worker './fix.sh "$LOOP_TARGET_ID"', or set runtime.worker in its spec.`,
  );
}
