export type { Artifact, PreparedFile } from './author/artifacts/files.ts';
export type { LoopFiles, Placement } from './author/artifacts/loop-files.ts';
export { prepareLoop, prepareRender, writeLoopFiles } from './author/artifacts/loop-files.ts';
export { prepareWorkflow } from './author/artifacts/workflow.ts';
export type { AuditOptions } from './author/audit/audit.ts';
export { auditLoop } from './author/audit/audit.ts';
export type { Fix } from './author/audit/fixes.ts';
export type { AuditReport, AuditTrial, ShortcutName } from './author/audit/report.ts';
export { overlay } from './author/presets/overlay.ts';
export type { Preset } from './author/presets/preset.ts';
export type { PresetListing } from './author/presets/presets.ts';
export { listPresets, loadPreset } from './author/presets/presets.ts';
export type { Answered, AnswerOptions } from './engine/approval/answers.ts';
export { approveTargets, rejectTarget } from './engine/approval/answers.ts';
export type { ChangesOptions, ChangesReport, CheckResult } from './engine/check/changes.ts';
export { checkChanges } from './engine/check/changes.ts';
export type { InspectOptions } from './engine/check/inspect.ts';
export type {
  CheckedRepository,
  CheckReport,
  CheckStatus,
  InspectEvent,
  Inspection,
  ListSummary,
  TargetSummary,
} from './engine/check/report.ts';
export type { ControlRequest } from './engine/control/requests.ts';
export { sendRequest } from './engine/control/requests.ts';
export type { DiffOptions, ShownChange } from './engine/landed/diff.ts';
export { diffLoop } from './engine/landed/diff.ts';
export type { UndoOptions, UndoReport } from './engine/landed/undo.ts';
export { undoLoop } from './engine/landed/undo.ts';
export { resetTargets, waiveCheck } from './engine/overrides.ts';
export type { Estimate } from './engine/pilot/estimate.ts';
export type { PilotFlags, PilotReport } from './engine/pilot/pilot.ts';
export type { RepeatFlags, RepeatReport } from './engine/repeat.ts';
export { replanLoop } from './engine/replan/replan.ts';
export type { NumberReport, RepositoryResult, RuleProgress, RunReport, TargetReport } from './engine/run-report.ts';
export type { FleetOptions } from './engine/serve-fleet.ts';
export type { RunFlags } from './engine/settings.ts';
export type { NamedViolation } from './judge/guards/built-in.ts';
export type { Violation } from './judge/guards/guard.ts';
export type { Listener, PilotOptions, RepeatOptions, RunOptions } from './library.ts';
export { discover, inspectLoop, pilotLoop, repeatPrompt, runLoop, serveFleet } from './library.ts';
export type { Listing } from './measure/discover.ts';
export type { Coverage, Silenced } from './measure/findings.ts';
export type { Measured, Numbers } from './measure/numbers/numbers.ts';
export type { TestId, TestResult, TestResults } from './measure/tests/results.ts';
export type { ReportOptions } from './report/model/build.ts';
export { buildReport } from './report/model/build.ts';
export type { LoopReport, RepositoryRow } from './report/schema.ts';
export { htmlReport } from './report/views/html/page.ts';
export { markdownReport } from './report/views/markdown.ts';
export type { AgentSettings, Price } from './spec/agent.ts';
export type { ValidFields } from './spec/cross-field.ts';
export type { FailRule } from './spec/fail-rule.ts';
export type { FormatName, TestFormatName } from './spec/formats.ts';
export type { GuardSetting, PlainGuardName } from './spec/guards.ts';
export type { Improve } from './spec/improve.ts';
export type { IsolationDefault } from './spec/isolation.ts';
export type { LocateOptions } from './spec/locate.ts';
export type { Loop } from './spec/loop.ts';
export { loadLoop } from './spec/loop.ts';
export type { Problem } from './spec/problems.ts';
export type { LoopRepository } from './spec/repositories.ts';
export type { OpenQuestion, Resolution } from './spec/resolve.ts';
export { resolveAnswers } from './spec/resolve.ts';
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
export type { TestCommand } from './spec/test-command.ts';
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
export type { LedgerChoice } from './state/ledger/path.ts';
export type { LedgerRow } from './state/ledger/rows.ts';
export type { FailureGroup, LedgerStatus } from './state/ledger/standings.ts';
export type { LiveAttempt } from './state/lock-file.ts';
export type { Reading, Shift, Try } from './state/numbers.ts';
export type { StatusReport } from './state/status.ts';
export { statusOf } from './state/status.ts';
export type { RunOutcome, Store } from './state/store.ts';
export type { Finding, Target } from './state/target.ts';
export { LoopError } from './sys/errors.ts';
export type { Variables } from './sys/processes/environment.ts';
export type { JsonObject } from './sys/text/json.ts';
export type { RuleCount } from './sys/text/rule-counts.ts';
export type {
  Agent,
  AgentCall,
  AgentError,
  AgentEvent,
  AgentProgram,
  Channel,
  Dialogue,
  Limit,
  LimitSupport,
} from './work/agents/agent.ts';
export type { Compiler, FieldPath, Runnable, StepContext, StepKind } from './work/steps/api.ts';
export type { Extensions, Plugin, PluginTools } from './work/steps/plugins.ts';
export type { WorkerNeeds } from './work/workers/needs.ts';
export type { Restored } from './workspace/snapshot.ts';
