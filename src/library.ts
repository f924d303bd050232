// The library's calls that need parts from several folders, a runner of their own, or narrower options.

import { renderBrief } from './author/artifacts/doc.ts';
import { type InspectOptions, inspectLoop as inspectOne } from './engine/check/inspect.ts';
import type { CheckReport } from './engine/check/report.ts';
import { type PilotFlags, type PilotReport, pilotLoop as pilotWithBrief } from './engine/pilot/pilot.ts';
import { type RepeatFlags, type RepeatReport, repeatPrompt as repeat } from './engine/repeat.ts';
import { checkInRepositories } from './engine/repositories/check.ts';
import { pilotInRepositories } from './engine/repositories/pilot.ts';
import { runInRepositories } from './engine/repositories/run.ts';
import { runLoop as runWithBrief } from './engine/run-loop.ts';
import type { RunReport } from './engine/run-report.ts';
import type { FleetOptions } from './engine/serve-fleet.ts';
import { serveFleet as serveWithBrief } from './engine/serve-fleet.ts';
import type { RunFlags } from './engine/settings.ts';
import type { Listing } from './measure/discover.ts';
import { discover as discoverWith } from './measure/discover.ts';
import { withRunner } from './spec/commands/runner.ts';
import type { Loop } from './spec/loop.ts';
import { spansRepositories } from './spec/repositories.ts';
import type { Spec } from './spec/schema.ts';
import type { JournalEntry, PassingEvent } from './state/journal/events.ts';

export interface Listener {
  onEvent?: (event: JournalEntry | PassingEvent) => void;
}

export type RunOptions = RunFlags & Listener;
export type PilotOptions = PilotFlags & Listener;
export type RepeatOptions = RepeatFlags & Listener;

/** Runs a loop to its end. It throws when it refuses to start; once it has, every ending is in the report. */
export async function runLoop(loop: Loop, options: RunOptions = {}): Promise<RunReport> {
  if (spansRepositories(loop, options)) return runInRepositories(loop, options);
  return runWithBrief(loop, options, renderBrief);
}

/** Tries a few targets through the real gates, lands nothing, and estimates the whole run. */
export async function pilotLoop(loop: Loop, options: PilotOptions = {}): Promise<PilotReport> {
  if (spansRepositories(loop, options)) return pilotInRepositories(loop, options);
  return pilotWithBrief(loop, options, renderBrief);
}

/** Reports what is left and what keeps failing, as the driver does. What its commands write is thrown away. */
export function inspectLoop(loop: Loop, options: InspectOptions = {}): Promise<CheckReport> {
  return spansRepositories(loop) ? checkInRepositories(loop, options) : inspectOne(loop, options);
}

/** Gives one prompt to fresh conversations, one after another. */
export const repeatPrompt: (options: RepeatOptions) => Promise<RepeatReport> = repeat;

/** Makes the attempts that `run --temporal` hands out, until it is shut down. Once in a process, as Temporal requires. */
export function serveFleet(loop: Loop, options: FleetOptions): Promise<void> {
  return serveWithBrief(loop, options, renderBrief);
}

/** Runs a spec's discovery once. */
export function discover(spec: Spec, options: { root: string; signal?: AbortSignal }): Promise<Listing> {
  return withRunner((runner) => discoverWith(runner, spec, options));
}
