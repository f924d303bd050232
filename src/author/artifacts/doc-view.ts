import { basename, dirname, relative } from 'node:path';
import { DEFAULT_MAX_ROUNDS, maxAttempts, stateFileOf, trailPath } from '../../spec/defaults.ts';
import { hasDefaultExitCodes, hasFormat } from '../../spec/formats.ts';
import { isUndecided } from '../../spec/isolation.ts';
import type { Loop } from '../../spec/loop.ts';
import { driverPathOf } from '../../spec/own-files.ts';
import { type Runtime, rungsOf } from '../../spec/runtime.ts';
import type { Blocker, DiscoveryCommand, Sample, Spec } from '../../spec/schema.ts';
import { isLineKey } from '../../state/identity.ts';
import { formatDuration } from '../../sys/text/duration.ts';
import { type JsonObject, toJson } from '../../sys/text/json.ts';
import { code, fence, inline, listItem, prose } from '../../sys/text/markdown.ts';
import { count } from '../../sys/text/phrases.ts';
import { findingsPhrase } from '../../sys/text/rule-counts.ts';
import { describeEnforcement, enforcementOf } from '../interview/enforcement.ts';
import { Excerpts } from './excerpts.ts';
import { describeImprove } from './improve-view.ts';
import { loopArgument, runCommandFor, typedPath } from './paths.ts';
import { dollars, workView } from './work-view.ts';

const SHOWN_RULES = 20;
const EXAMPLE_TIME = '2026-01-02T03:04:05Z';

const codes = (words: string[], separator = ', '): string => words.map(code).join(separator);
const bullet = (text: string): string => listItem('-', text);
const unlessZero = (ms: number | undefined): string | undefined => (ms ? formatDuration(ms) : undefined);

function discoveryView(command: DiscoveryCommand, excerpts: Excerpts): JsonObject {
  const { run, select, format, report, ok_exit_codes } = command;
  return {
    command: excerpts.text(run, 'target_discovery_command'),
    select: select && code(select),
    format: format && code(format),
    report: report && code(report),
    okExitCodes: hasDefaultExitCodes(command) ? undefined : ok_exit_codes.join(' or '),
  };
}

function sampleView(
  { taken_at, count: total, findings_by_rule, records }: Sample,
  { mostLines }: Excerpts,
): JsonObject {
  const shown = records.slice(0, Math.max(1, mostLines));
  return {
    takenAt: inline(taken_at),
    total: count(total, 'target'),
    findings: findings_by_rule && findingsPhrase(findings_by_rule, { most: SHOWN_RULES, spell: code }),
    isPartial: shown.length < total,
    records: shown.length > 0 && fence(shown.map((record) => toJson(record)).join('\n'), 'json'),
  };
}

function failureView(spec: Spec): JsonObject {
  const { threshold, group_by } = spec.fail_condition_rule;
  const outcome = spec.runtime.safe_to_repeat === false ? 'blocked' : 'failed';
  const row = { ts: EXAMPLE_TIME, target: '<id>', outcome, symptom: '<what is still wrong>' };
  const ownFields = group_by.filter((name) => !(name in row));
  const cap = maxAttempts(spec);
  return {
    threshold: count(threshold, 'failure'),
    groupBy: codes(group_by, ' and '),
    // Grouped by target alone, the threshold is reached first.
    cap: (group_by.length > 1 && threshold > 1) || cap < threshold ? count(cap, 'failure') : undefined,
    row: fence(toJson({ ...row, ...Object.fromEntries(ownFields.map((name) => [name, `<${name}>`])) }), 'json'),
    relapseWindow: unlessZero(spec.runtime.relapse_window),
    reopenOn: codes(spec.runtime.reopen_on, ' or '),
  };
}

function rootName({ spec, root, specPath }: Loop): string {
  if (spec.root === '..') return `the folder that holds ${code(`${relative(root, dirname(specPath))}/`)}`;
  return spec.root === '.' ? "this file's folder" : `${code(spec.root)}, relative to this file`;
}

function markedCriteria(spec: Spec): string[] {
  return enforcementOf(spec).map((criterion) => {
    const mark = describeEnforcement(criterion, code);
    return bullet(`${inline(criterion.say)} (${criterion.checkedBy.length > 0 ? mark : `**${mark}**`})`);
  });
}

function blockerItem({ reason, when }: Blocker, excerpts: Excerpts): string {
  const detection = excerpts.text(when, 'human_only_blockers');
  return bullet(
    `${inline(reason)} ${detection ? `(detected by \`when\`):${detection}` : '(**nothing detects this**)'}`,
  );
}

function hasTargetCommands({ evidence_sources, human_only_blockers, runtime }: Spec): boolean {
  return [
    ...evidence_sources.map(({ command }) => command),
    ...human_only_blockers.map(({ when }) => when),
    ...rungsOf(runtime).map(({ worker, steps }) => worker ?? steps),
    ...[runtime.verify, runtime.pending, runtime.probe, runtime.notify],
  ].some(Boolean);
}

function limitsView(runtime: Runtime): JsonObject {
  const { max_rounds = DEFAULT_MAX_ROUNDS, max_duration, budget_usd, timeout, interval, parallel } = runtime;
  const caps = [
    max_rounds !== 'unbounded' && count(max_rounds, 'round'),
    unlessZero(max_duration),
    dollars(budget_usd),
  ];
  return {
    caps: caps.filter(Boolean).join(' or '),
    timeout: formatDuration(timeout),
    interval: unlessZero(interval),
    parallel: parallel > 1 ? parallel : undefined,
  };
}

function commandsView(loop: Loop): JsonObject {
  const driver = typedPath(loop, driverPathOf(loop));
  const command = (name: string, more = ''): string => code(`create-loop ${name} ${loopArgument(loop)}${more}`);
  const repo = loop.spec.runtime.repositories ? ' --repo NAME' : '';
  return {
    driver: code(driver),
    inspect: code(`${driver}${repo} --target ID`),
    run: code(runCommandFor(loop)),
    runOne: command('run', `${repo} --only ID --worker 'COMMAND'`),
    ...Object.fromEntries(['attach', 'stop', 'render'].map((name) => [name, command(name)])),
    ...Object.fromEntries(['reset', 'takeover', 'diff', 'approve'].map((name) => [name, command(name, `${repo} ID`)])),
  };
}

/**
 * The data for the doc's template. Every string in it is already escaped Markdown. A command of more than `mostLines`
 * is only named.
 */
export function docView(loop: Loop, mostLines?: number): JsonObject {
  const { spec } = loop;
  const { runtime, human_only_blockers: blockers } = spec;
  const mayWrite = spec.write_mode !== 'diagnostic_only';
  const excerpts = new Excerpts(mostLines);

  return {
    name: inline(spec.loop_name),
    mode: { [spec.write_mode]: true },
    mayWrite,
    assumptions: spec.assumptions.map((assumption) => bullet(inline(assumption))),
    goal: prose(spec.goal),
    motivation: prose(spec.motivation),
    scope: prose(spec.target_scope),
    root: code(spec.root),
    rootName: rootName(loop),
    discovery: spec.target_discovery_command.map((command) => discoveryView(command, excerpts)),
    key: {
      isLine: isLineKey(spec.target_identity_key),
      isCompound: spec.target_identity_key.length > 1,
      paths: codes(spec.target_identity_key),
    },
    hasFormat: hasFormat(spec),
    improve: runtime.improve && describeImprove(runtime.improve, code).map(bullet),
    sample: spec.sample && sampleView(spec.sample, excerpts),
    // An agent gets the plain ones: it is not told which of them nothing checks.
    criteria: spec.success_criteria.map(({ say }) => bullet(inline(say))),
    markedCriteria: markedCriteria(spec),
    staysListed: runtime.done_when === 'verified',
    failure: failureView(spec),
    evidence: spec.evidence_sources.map(({ name, command }, index) =>
      listItem(`${index + 1}.`, inline(name) + (command ? `, from:${excerpts.text(command, 'evidence_sources')}` : '')),
    ),
    hasEvidenceCommands: spec.evidence_sources.some(({ command }) => command),
    hasTargetCommands: hasTargetCommands(spec),
    blockers: blockers.map((blocker) => blockerItem(blocker, excerpts)),
    blockerReasons: blockers.map(({ reason }) => bullet(inline(reason))),
    hasUndetectedBlockers: mayWrite && blockers.some(({ when }) => !when),
    localProxy: excerpts.text(spec.local_proxy_command, 'local_proxy_command'),
    verify: excerpts.text(runtime.verify, 'runtime.verify'),
    probe: excerpts.text(runtime.probe, 'runtime.probe'),
    ...(mayWrite && workView(spec, excerpts)),
    isUndecided: isUndecided(loop),
    mutableState: codes(runtime.mutable_state),
    ledger: code(stateFileOf(spec)),
    trail: code((runtime.repositories ? '.loop/' : '') + trailPath(spec.loop_slug)),
    repositories: excerpts.text(runtime.repositories, 'runtime.repositories'),
    limits: limitsView(runtime),
    specFile: code(basename(loop.specPath)),
    commands: commandsView(loop),
  };
}
