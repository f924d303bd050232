// The library's calls that need parts from several folders, or a runner of their own.
import { renderBrief } from './artifacts/doc.ts';
import { withRunner } from './exec/runner.ts';
import { type PilotOptions, type PilotReport, pilotLoop as pilotWithBrief } from './run/pilot/pilot.ts';
import { runLoop as runWithBrief } from './run/run-loop.ts';
import type { RunReport } from './run/run-report.ts';
import type { FleetOptions } from './run/serve-fleet.ts';
import { serveFleet as serveWithBrief } from './run/serve-fleet.ts';
import type { RunOptions } from './run/settings.ts';
import type { Loop } from './spec/loop.ts';
import type { Spec } from './spec/schema.ts';
import type { DiscoveryOptions, Listing } from './targets/discover.ts';
import { discover as discoverWith } from './targets/discover.ts';

/** Runs a loop to its end. It throws when it refuses to start; once it has, every ending is in the report. */
export function runLoop(loop: Loop, options: RunOptions = {}): Promise<RunReport> {
  return runWithBrief(loop, options, renderBrief);
}

/** Tries a few targets through the real gates, lands nothing, and estimates the whole run. */
export function pilotLoop(loop: Loop, options: PilotOptions = {}): Promise<PilotReport> {
  return pilotWithBrief(loop, options, renderBrief);
}

/** Makes the attempts that `run --temporal` hands out, until it is shut down. Once in a process, as Temporal requires. */
export function serveFleet(loop: Loop, options: FleetOptions): Promise<void> {
  return serveWithBrief(loop, options, renderBrief);
}

/** Runs a spec's discovery once. */
export function discover(spec: Spec, options: DiscoveryOptions): Promise<Listing> {
  return withRunner((runner) => discoverWith(runner, spec, options));
}
