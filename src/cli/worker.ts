import { constants } from 'node:os';
import { closeShells } from '../exec/command.ts';
import { timestamp } from '../report/event-lines.ts';
import { runWorker, type WorkerOptions } from '../run/run-worker.ts';
import { loadLoop } from '../spec/loop.ts';
import { textPrinter } from './output.ts';
import { endingSignal } from './unattended.ts';

export default async function worker(name: string | undefined, flags: Omit<WorkerOptions, 'signal'>): Promise<number> {
  const signal = endingSignal();
  const onLine = (line: string): void => textPrinter().line(`${timestamp(Date.now())} ${line}`);
  await runWorker(loadLoop(name), { ...flags, signal, onLine }).finally(closeShells);
  return 128 + constants.signals[signal.reason as NodeJS.Signals];
}
