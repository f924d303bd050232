export type { Agent, AgentCall, AgentEvent } from './agents/agent.ts';
export { renderDoc } from './artifacts/doc.ts';
export { docView } from './artifacts/doc-view.ts';
export { driverView, renderDriver } from './artifacts/driver.ts';
export {
  conflictsIn,
  type LoopFiles,
  type Placement,
  prepareLoop,
  prepareRender,
  writeLoopFiles,
} from './artifacts/loop-files.ts';
export { prepareWorkflow } from './artifacts/workflow.ts';
export { jsonSchemas } from './cli/schemas/json-schemas.ts';
export * from './deprecated.ts';
export { EXIT, LoopError, UsageError } from './errors.ts';
export { type ChangesReport, checkChanges } from './inspect/changes.ts';
export { type InspectOptions, inspectLoop } from './inspect/inspect.ts';
export type { CheckReport } from './inspect/report.ts';
export type { StepResult } from './journal/attempt.ts';
export type { JournalEntry, PassingEvent, TargetStatus } from './journal/events.ts';
export { discover, runLoop, serveFleet } from './library.ts';
export { overlay } from './presets/overlay.ts';
export { listPresets, loadPreset, type Preset, type PresetListing } from './presets/presets.ts';
export { buildReport, type ReportOptions } from './report/model/build.ts';
export type { LoopReport } from './report/schema.ts';
export { htmlReport } from './report/views/html/page.ts';
export { markdownReport } from './report/views/markdown.ts';
export { type ControlRequest, sendRequest } from './run/control/requests.ts';
export { type StatusReport, statusOf } from './run/control/status.ts';
export { findStore } from './run/find-store.ts';
export { resetTargets, waiveCheck } from './run/overrides.ts';
export { type RepeatOptions, type RepeatReport, repeatPrompt } from './run/repeat.ts';
export { replanLoop } from './run/replan/replan.ts';
export type { RunReport, TargetReport } from './run/run-report.ts';
export type { FleetOptions } from './run/serve-fleet.ts';
export type { RunOptions } from './run/settings.ts';
export type { LocateOptions } from './spec/locate.ts';
export { type Loop, loadLoop } from './spec/loop.ts';
export { type Resolution, resolveAnswers } from './spec/resolve.ts';
export type { Answers, Spec, WriteMode } from './spec/schema.ts';
export type { StepContext } from './steps/context.ts';
export type { Compiler, Runnable, StepKind } from './steps/kind.ts';
export type { Extensions, Plugin, PluginTools } from './steps/plugins.ts';
export type { DiscoveryOptions, Listing } from './targets/discover.ts';
export type { WorkerNeeds } from './workers/needs.ts';
