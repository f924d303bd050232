export { renderDoc } from './author/artifacts/doc.ts';
export { docView } from './author/artifacts/doc-view.ts';
export { driverView, renderDriver } from './author/artifacts/driver.ts';
export type { Artifact, PreparedFile } from './author/artifacts/files.ts';
export {
  conflictsIn,
  type LoopFiles,
  type Placement,
  prepareLoop,
  prepareRender,
  writeLoopFiles,
} from './author/artifacts/loop-files.ts';
export { prepareWorkflow } from './author/artifacts/workflow.ts';
export { type AuditOptions, auditLoop } from './author/audit/audit.ts';
export type { Fix } from './author/audit/fixes.ts';
export type { AuditReport, AuditTrial, ShortcutName } from './author/audit/report.ts';
export { overlay } from './author/presets/overlay.ts';
export type { Preset } from './author/presets/preset.ts';
export { listPresets, loadPreset, type PresetListing } from './author/presets/presets.ts';
export { type Answered, type AnswerOptions, approveTargets, rejectTarget } from './engine/approval/answers.ts';
export { type ChangesOptions, type ChangesReport, type CheckResult, checkChanges } from './engine/check/changes.ts';
export { type InspectOptions, inspectLoop } from './engine/check/inspect.ts';
export type {
  CheckReport,
  CheckStatus,
  InspectEvent,
  Inspection,
  ListSummary,
  TargetSummary,
} from './engine/check/report.ts';
export { type ControlRequest, sendRequest } from './engine/control/requests.ts';
export { type DiffOptions, diffLoop, type ShownChange } from './engine/landed/diff.ts';
export { type UndoOptions, type UndoReport, undoLoop } from './engine/landed/undo.ts';
export { resetTargets, waiveCheck } from './engine/overrides.ts';
export type { Estimate } from './engine/pilot/estimate.ts';
export type { PilotOptions, PilotReport } from './engine/pilot/pilot.ts';
export { type RepeatOptions, type RepeatReport, repeatPrompt } from './engine/repeat.ts';
export { replanLoop } from './engine/replan/replan.ts';
export type { RuleProgress, RunReport, TargetReport } from './engine/run-report.ts';
export type { FleetOptions } from './engine/serve-fleet.ts';
export type { RunOptions } from './engine/settings.ts';
export type { Handover, Takeover } from './engine/takeover/person-worker.ts';
export type { NamedViolation } from './judge/guards/built-in.ts';
export type { Violation } from './judge/guards/guard.ts';
export { discover, pilotLoop, runLoop, serveFleet } from './library.ts';
export type { DiscoveryOptions, Listing } from './measure/discover.ts';
export type { Coverage, Silenced } from './measure/findings.ts';
export { buildReport, type ReportOptions } from './report/model/build.ts';
export type { LoopReport } from './report/schema.ts';
export { jsonSchemas } from './report/schemas/json-schemas.ts';
export { htmlReport } from './report/views/html/page.ts';
export { markdownReport } from './report/views/markdown.ts';
export type { AgentSettings } from './spec/agent.ts';
export type { AssignedTarget, Assignment, AttemptFiles, AttemptFolders } from './spec/commands/attempt-files.ts';
export type { CommandContext } from './spec/commands/context.ts';
export type { Answer, Role } from './spec/commands/roles.ts';
export type { CommandOptions, CommandOutput, CommandResult, CommandRunner } from './spec/commands/runner.ts';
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
  Criterion,
  DiscoveryCommand,
  EvidenceSource,
  FieldName,
  RunWriteMode,
  Spec,
  WriteMode,
} from './spec/schema.ts';
export type { AttemptResult, Halt, TargetResult, Usage } from './state/attempt-result.ts';
export type { Checkpoint, StepResult } from './state/checkpoint.ts';
export { findStore } from './state/find-store.ts';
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
} from './state/journal/events.ts';
export type { HistoryRow } from './state/journal/history.ts';
export type { HistoryPart } from './state/journal/history-part.ts';
export type { FinishedAttempt, RoundState, RunState, StartedAttempt, TargetState } from './state/journal/state.ts';
export type { RunListener } from './state/journal/writer.ts';
export type { LedgerChoice } from './state/ledger/path.ts';
export type { LedgerRow } from './state/ledger/rows.ts';
export type { FailureGroup, LedgerStatus } from './state/ledger/standings.ts';
export type { LiveAttempt } from './state/lock-file.ts';
export { type StatusReport, statusOf } from './state/status.ts';
export type { RunOutcome, Store } from './state/store.ts';
export type { Finding, Target } from './state/target.ts';
export { EXIT, LoopError, UsageError } from './sys/errors.ts';
export type { Move } from './sys/files/relocate.ts';
export type { Confinement, OutputWatcher, Sandbox, Variables } from './sys/processes/environment.ts';
export type { Limits } from './sys/processes/process-tree.ts';
export type { Processes } from './sys/processes/processes.ts';
export type { ProgramOptions, ProgramResult } from './sys/processes/program.ts';
export type { Receipt } from './sys/processes/receipt.ts';
export type { BashOptions, Exit, OutputHandlers } from './sys/processes/shell.ts';
export type { TempFolder, TempFolderId } from './sys/processes/temp-folder.ts';
export type { CommandWords } from './sys/processes/terminal.ts';
export type { JsonObject } from './sys/text/json.ts';
export type { RuleCount } from './sys/text/rule-counts.ts';
export type { MaskedStream, Secrets } from './sys/text/secrets.ts';
export type { Agent, AgentCall, AgentError, AgentEvent, Limit, LimitSupport } from './work/agents/agent.ts';
export type { AgentRequest } from './work/agents/conversation.ts';
export type {
  Approved,
  Attempt,
  CheckoutFiles,
  Checkpoints,
} from './work/attempt.ts';
export type { ShellOptions } from './work/steps/command.ts';
export type { AttemptEnvironment, StepContext } from './work/steps/context.ts';
export type { Compiler, FieldPath, Runnable, StepKind } from './work/steps/kind.ts';
export type { Extensions, Plugin, PluginTools } from './work/steps/plugins.ts';
export type { Scope } from './work/steps/scope.ts';
export type { VerifyReply } from './work/verify-channel.ts';
export type { WorkerNeeds } from './work/workers/needs.ts';
