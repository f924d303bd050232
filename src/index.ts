export type { Agent, AgentCall, AgentError, AgentEvent, Limit, LimitSupport } from './agents/agent.ts';
export type { AgentRequest } from './agents/conversation.ts';
export { renderDoc } from './artifacts/doc.ts';
export { docView } from './artifacts/doc-view.ts';
export { driverView, renderDriver } from './artifacts/driver.ts';
export type { Artifact, PreparedFile } from './artifacts/files.ts';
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
export type { AssignedTarget, Assignment, AttemptFiles, AttemptFolders } from './exec/attempt-files.ts';
export type { AttemptResult, Halt, TargetResult } from './exec/attempt-result.ts';
export type { Limits } from './exec/process-tree.ts';
export type { ProgramOptions, ProgramResult } from './exec/program.ts';
export type { Receipt } from './exec/receipt.ts';
export type { Answer, Exit, Role } from './exec/roles.ts';
export type { CommandOptions, CommandOutput, CommandResult, CommandRunner } from './exec/runner.ts';
export type { Confinement } from './exec/sandbox.ts';
export type { MaskedStream, Secrets } from './exec/secrets.ts';
export type { BashOptions, OutputHandlers } from './exec/shell.ts';
export type { CommandWords } from './exec/terminal.ts';
export type { CommandContext, Variables } from './exec/variables.ts';
export type { VerifyReply } from './exec/verify-channel.ts';
export type { Workspace, WorkspaceId } from './exec/workspace.ts';
export type { Move } from './files/relocate.ts';
export { type AuditOptions, auditLoop } from './inspect/audit/audit.ts';
export type { Fix } from './inspect/audit/fixes.ts';
export type { AuditReport, AuditTrial, ShortcutName } from './inspect/audit/report.ts';
export { type ChangesOptions, type ChangesReport, type CheckResult, checkChanges } from './inspect/changes.ts';
export { type InspectOptions, inspectLoop } from './inspect/inspect.ts';
export type { CheckReport, InspectEvent, Inspection, ListSummary, TargetSummary } from './inspect/report.ts';
export type {
  Approved,
  Attempt,
  CheckoutFiles,
  Checkpoint,
  Checkpoints,
  StepResult,
  Usage,
} from './journal/attempt.ts';
export type {
  AttemptedTarget,
  CarriedOver,
  Doing,
  Effect,
  Ending,
  Explanation,
  FrozenPlan,
  JournalEntry,
  LandedEffect,
  LandingStack,
  PassingEvent,
  QueuedChange,
  RunActivity,
  RunEvent,
  RunOpening,
  TargetStatus,
  Totals,
} from './journal/events.ts';
export type { HistoryRow } from './journal/history.ts';
export type { FinishedAttempt, RoundState, RunState, StartedAttempt, TargetState } from './journal/state.ts';
export type { RunOutcome, Store } from './journal/store.ts';
export type { Stretch } from './journal/stretch.ts';
export type { RunListener } from './journal/writer.ts';
export type { NamedViolation } from './landing/guards/built-in.ts';
export type { Violation } from './landing/guards/guard.ts';
export type { LedgerChoice } from './ledger/path.ts';
export type { LedgerRow } from './ledger/rows.ts';
export type { FailureGroup, LedgerStatus } from './ledger/standings.ts';
export { discover, pilotLoop, runLoop, serveFleet } from './library.ts';
export { overlay } from './presets/overlay.ts';
export { listPresets, loadPreset, type Preset, type PresetListing } from './presets/presets.ts';
export { buildReport, type ReportOptions } from './report/model/build.ts';
export type { LoopReport } from './report/schema.ts';
export { htmlReport } from './report/views/html/page.ts';
export { markdownReport } from './report/views/markdown.ts';
export { type Answered, type AnswerOptions, approveTargets, rejectTarget } from './run/approval/answers.ts';
export type { LiveAttempt } from './run/control/lock-file.ts';
export { type ControlRequest, sendRequest } from './run/control/requests.ts';
export { type StatusReport, statusOf } from './run/control/status.ts';
export { findStore } from './run/find-store.ts';
export { type DiffOptions, diffLoop, type ShownChange } from './run/landed/diff.ts';
export { type UndoOptions, type UndoReport, undoLoop } from './run/landed/undo.ts';
export { resetTargets, waiveCheck } from './run/overrides.ts';
export type { Estimate } from './run/pilot/estimate.ts';
export type { PilotOptions, PilotReport } from './run/pilot/pilot.ts';
export { type RepeatOptions, type RepeatReport, repeatPrompt } from './run/repeat.ts';
export { replanLoop } from './run/replan/replan.ts';
export type { RuleProgress, RunReport, TargetReport } from './run/run-report.ts';
export type { FleetOptions } from './run/serve-fleet.ts';
export type { RunOptions } from './run/settings.ts';
export type { Handover, Takeover } from './run/takeover/person-worker.ts';
export type { AgentSettings } from './spec/agent.ts';
export type { ValidFields } from './spec/cross-field.ts';
export type { FailRule } from './spec/fail-rule.ts';
export type { FormatName } from './spec/formats.ts';
export type { GuardSetting, PlainGuardName } from './spec/guards.ts';
export type { LocateOptions } from './spec/locate.ts';
export { type Loop, loadLoop } from './spec/loop.ts';
export type { Problem } from './spec/problems.ts';
export { type OpenQuestion, type Resolution, resolveAnswers } from './spec/resolve.ts';
export type { Runtime } from './spec/runtime.ts';
export type {
  Answers,
  Blocker,
  DiscoveryCommand,
  EvidenceSource,
  FieldName,
  RunWriteMode,
  Spec,
  WriteMode,
} from './spec/schema.ts';
export type { ShellOptions } from './steps/command.ts';
export type { AttemptEnvironment, StepContext } from './steps/context.ts';
export type { Compiler, FieldPath, Runnable, StepKind } from './steps/kind.ts';
export type { Extensions, Plugin, PluginTools } from './steps/plugins.ts';
export type { Scope } from './steps/scope.ts';
export type { DiscoveryOptions, Listing } from './targets/discover.ts';
export type { Coverage, Finding, RuleCount, Silenced } from './targets/findings.ts';
export type { Target } from './targets/identity.ts';
export type { JsonObject } from './text/json.ts';
export type { WorkerNeeds } from './workers/needs.ts';
