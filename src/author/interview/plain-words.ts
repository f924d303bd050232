import { stringify as toYaml } from 'yaml';
import { describeGuard } from '../../judge/guards/describe.ts';
import type { AgentSettings } from '../../spec/agent.ts';
import type { ValidFields } from '../../spec/cross-field.ts';
import { hasDefaultExitCodes } from '../../spec/formats.ts';
import { type GuardSetting, guardsOf } from '../../spec/guards.ts';
import type { LandSettings } from '../../spec/land.ts';
import type { Rung, Runtime } from '../../spec/runtime.ts';
import type { DiscoveryCommand, Spec, WriteMode } from '../../spec/schema.ts';
import { isObject, valueAt } from '../../sys/text/json.ts';
import { count, indent, printable } from '../../sys/text/phrases.ts';
import { findingsPhrase } from '../../sys/text/rule-counts.ts';
import { describeImprove } from '../artifacts/improve-view.ts';
import { describeEnforcement, enforcementOf } from './enforcement.ts';

const LABELS: Record<string, string> = {
  loop_name: 'Name',
  loop_slug: 'File names',
  target_scope: 'Scope',
  target_discovery_command: 'Discovery',
  target_identity_key: 'Targets named by',
  human_only_blockers: 'Left to a person',
  evidence_sources: 'Evidence',
  fail_condition_rule: 'Gives up after',
  local_proxy_command: 'Local tests',
  'runtime.allow': 'An agent may run',
  'runtime.copy': 'Copied in',
  'runtime.protect': 'Protected',
  'runtime.land': 'Changes go to',
  'runtime.health': 'Outage check',
};

/** A field's name for someone who has not seen the spec. */
export function labelOf(field: string): string {
  const words = field.replace('runtime.', '').replaceAll('_', ' ');
  return LABELS[field] ?? words.charAt(0).toUpperCase() + words.slice(1);
}

const WRITE_MODES: Record<WriteMode, string> = {
  diagnostic_only: 'it only looks',
  worker_owned_writes: 'a worker makes changes',
  choose_each_run: 'it asks at the start of each run',
};

const ISOLATIONS: Record<Runtime['isolation'], string> = {
  worktree: 'a private clone; only a verified change lands',
  scratch: 'a private clone; nothing lands',
  none: 'this folder, on live data; no gate comes first',
};

export const DESTINATIONS: Record<LandSettings['to'], string> = {
  current: 'the branch that you have checked out',
  branch: "a branch of the loop's own",
  pull_requests: 'pull requests on GitHub or Gitea',
};

function describeLand({ to }: LandSettings, given: unknown): string[] {
  const others = Object.entries(isObject(given) ? given : {}).filter(([key]) => key !== 'to');
  return [`${DESTINATIONS[to]} (${to})`, ...others.flatMap(([key, value]) => note(`${key}:`, asGiven(value)))];
}

/** The guard's own description, without its Markdown. */
export const guardInWords = (guard: GuardSetting): string =>
  `${describeGuard(guard).replaceAll('`', '')} (${guard.name})`;

/** Shows one of the loop's commands. */
export type ShowCommand = (run: string) => string;

const note = (lead: string, text?: string): string[] => (text ? [indent(`${lead} ${indent(text).trimStart()}`)] : []);

function describeCommand(command: DiscoveryCommand, show: ShowCommand): string[] {
  const { run, format, report, select, ok_exit_codes: codes } = command;
  return [
    show(run),
    ...note(
      'read as',
      format &&
        `${format === 'metrics' ? 'numbers' : 'findings'} in the format ${format}${report ? `, from ${report}` : ''}`,
    ),
    ...note(format ? 'it goes by' : 'the targets are under', select),
    ...note('it may exit', hasDefaultExitCodes(command) ? undefined : codes.join(' or ')),
  ];
}

/** Any value as it was given, without JSON's brackets and quotes. */
function asGiven(value: unknown): string {
  if (Array.isArray(value) && !value.some(isObject)) return value.join(', ');
  return typeof value === 'object' ? toYaml(value, { lineWidth: 0 }).trimEnd() : String(value).trim();
}

function describeAgent({ name }: AgentSettings, given: unknown, show: ShowCommand): string {
  const settings = Object.entries(isObject(given) ? given : {}).filter(([key]) => key !== 'name');
  const shown = settings.flatMap(([key, value]) => note(`${key.replaceAll('_', ' ')}:`, show(asGiven(value))));
  return [name, ...shown].join('\n');
}

function describeRung({ worker, agent, steps, batch = 1, tries }: Rung, given: unknown, show: ShowCommand): string {
  const who = agent ? describeAgent(agent, valueAt(given, 'agent'), show) : worker ? show(worker) : asGiven(steps);
  const size = batch === 'all' ? 'all targets' : count(batch, 'target');
  return [
    who,
    ...note('on', batch === 1 ? undefined : `${size} at once`),
    ...note('with', tries ? count(tries, 'try', 'tries') : undefined),
  ].join('\n');
}

interface Known {
  answers: unknown;
  valid: ValidFields;
  /** Only complete answers tell which gates the loop has. */
  spec?: Spec;
}

/** The lines for a field whose value has a shape of its own. */
function linesOf(field: string, { valid, spec }: Known, given: unknown, show: ShowCommand): string[] | undefined {
  const { runtime, fail_condition_rule: rule, write_mode: mode, sample } = valid;
  switch (field) {
    case 'target_discovery_command':
      return valid[field]?.flatMap((command) => describeCommand(command, show));
    case 'target_identity_key':
      return [valid[field]?.join(' and ') ?? ''];
    case 'success_criteria':
      return spec && mode !== 'diagnostic_only'
        ? enforcementOf(spec).flatMap((criterion) => [criterion.say, indent(describeEnforcement(criterion))])
        : valid[field]?.map(({ say }) => say);
    case 'human_only_blockers':
      return valid[field]?.flatMap(({ reason, when }) => [
        reason,
        ...(when ? note('when this succeeds:', show(when)) : [indent('nothing detects this')]),
      ]);
    case 'evidence_sources':
      return valid[field]?.flatMap(({ name, command }) => [name, ...note('from:', command && show(command))]);
    case 'local_proxy_command':
      return [given].flat().flatMap((command) => {
        const { run, format } = isObject(command) ? command : { run: command, format: undefined };
        return [show(String(run)), ...note('read as', format ? `tests in the format ${format}` : undefined)];
      });
    case 'fail_condition_rule':
      if (runtime.safe_to_repeat === false) return ['1 attempt, since the work is not safe to repeat'];
      return rule && [`${count(rule.threshold, 'failure')} on the same ${rule.group_by.join(' and ')}`];
    case 'write_mode':
      return mode && [`${WRITE_MODES[mode]} (${mode})`];
    case 'runtime.isolation':
      return runtime.isolation && [`${ISOLATIONS[runtime.isolation]} (${runtime.isolation})`];
    case 'runtime.safe_to_repeat':
      return [runtime.safe_to_repeat === false ? 'no: after one attempt, a person decides' : 'yes'];
    case 'runtime.improve':
      return runtime.improve && describeImprove(runtime.improve);
    case 'runtime.land':
      return [runtime.land ? describeLand(runtime.land, given) : DESTINATIONS.current].flat();
    case 'runtime.agent':
      return runtime.agent && [describeAgent(runtime.agent, given, show)];
    case 'runtime.workers':
      return runtime.workers?.map(
        (rung, index) => (index ? 'then ' : '') + describeRung(rung, valueAt(given, String(index)), show),
      );
    case 'runtime.guards':
      return guardsOf(runtime).map(guardInWords);
    case 'runtime.checks':
      return runtime.checks?.flatMap(({ name, say, run, paths }) => [
        name,
        ...note('says:', say),
        ...note('runs:', run && show(run)),
        ...note('for changes to', paths?.join(', ')),
      ]);
    case 'sample':
      return (
        sample && [
          `${count(sample.count, 'target')} at ${sample.taken_at}`,
          ...(sample.findings_by_rule ? [findingsPhrase(sample.findings_by_rule)] : []),
        ]
      );
    default:
      return undefined;
  }
}

/** A valid field's value in plain words. `field` is a name such as `goal` or `runtime.guards`. */
export function describeField(field: string, known: Known, show: ShowCommand = (run) => run.trim()): string {
  const given = valueAt(known.answers, field) ?? [];
  const lines = linesOf(field, known, given, show) ?? [show(asGiven(given))];
  return printable(lines.join('\n')) || 'none';
}
