// Names from release 0.1, which keep working.
import { type LoopFiles, prepareLoop, prepareRender, writeLoopFiles } from './artifacts/loop-files.ts';
import { prepareWorkflow } from './artifacts/workflow.ts';
import { type InspectOptions, inspectLoop } from './inspect/inspect.ts';
import { type FleetOptions, serveFleet } from './run/serve-fleet.ts';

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
