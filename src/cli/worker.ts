import { constants } from 'node:os';
import { renderBrief } from '../author/artifacts/doc.ts';
import { type FleetOptions, serveFleet } from '../engine/serve-fleet.ts';
import { timestamp } from '../report/event-lines.ts';
import { loadLoop } from '../spec/loop.ts';
import { textPrinter } from './output.ts';
import { endingSignal } from './unattended.ts';

export default async function worker(name: string | undefined, flags: Omit<FleetOptions, 'signal'>): Promise<number> {
  const signal = endingSignal();
  const onLine = (line: string): void => textPrinter().line(`${timestamp(Date.now())} ${line}`);
  await serveFleet(loadLoop(name), { ...flags, signal, onLine }, renderBrief);
  return 128 + constants.signals[signal.reason as NodeJS.Signals];
}
