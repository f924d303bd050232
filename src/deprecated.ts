// Names from release 0.1, which keep working.
import { type LoopFiles, prepareLoop, prepareRender, writeLoopFiles } from './author/artifacts/loop-files.ts';
import { prepareWorkflow } from './author/artifacts/workflow.ts';
import { type InspectOptions, inspectLoop } from './engine/check/inspect.ts';
import type { FleetOptions } from './engine/serve-fleet.ts';
import { serveFleet } from './library.ts';

/** @deprecated Use `LoopFiles`. */
export type Plan = LoopFiles;
/** @deprecated Use `prepareLoop`. */
export const planLoop = prepareLoop;
/** @deprecated Use `prepareRender`. */
export const planRender = prepareRender;
/** @deprecated Use `prepareWorkflow`. */
export const planWorkflow = prepareWorkflow;
/** @deprecated Use `writeLoopFiles`. */
export const applyPlan = writeLoopFiles;
/** @deprecated Use `InspectOptions`. */
export type CheckOptions = InspectOptions;
/** @deprecated Use `inspectLoop`. */
export const checkLoop = inspectLoop;
/** @deprecated Use `FleetOptions`. */
export type WorkerOptions = FleetOptions;
/** @deprecated Use `serveFleet`. */
export const runWorker = serveFleet;
/** @deprecated Each call ends its own processes, so there is nothing left to close. */
export const closeShells = (): Promise<void> => Promise.resolve();
