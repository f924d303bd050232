// The library's calls that need parts from several folders, or a runner of their own.
import { renderBrief } from './author/artifacts/doc.ts';
import { type PilotOptions, type PilotReport, pilotLoop as pilotWithBrief } from './engine/pilot/pilot.ts';
import { runLoop as runWithBrief } from './engine/run-loop.ts';
import type { RunReport } from './engine/run-report.ts';
import type { FleetOptions } from './engine/serve-fleet.ts';
import { serveFleet as serveWithBrief } from './engine/serve-fleet.ts';
import type { RunOptions } from './engine/settings.ts';
import type { DiscoveryOptions, Listing } from './measure/discover.ts';
import { discover as discoverWith } from './measure/discover.ts';
import { withRunner } from './spec/commands/runner.ts';
import type { Loop } from './spec/loop.ts';
import type { Spec } from './spec/schema.ts';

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
