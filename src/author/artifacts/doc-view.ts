import { basename, dirname, relative } from 'node:path';
import { DEFAULT_MAX_ROUNDS, maxAttempts, stateFileOf, trailPath } from '../../spec/defaults.ts';
import { hasDefaultExitCodes, hasFormat } from '../../spec/formats.ts';
import type { Loop } from '../../spec/loop.ts';
import { driverPathOf } from '../../spec/own-files.ts';
import type { DiscoveryCommand, Sample, Spec } from '../../spec/schema.ts';
import { isLineKey } from '../../state/identity.ts';
import { formatDuration } from '../../sys/text/duration.ts';
import { type JsonObject, toJson } from '../../sys/text/json.ts';
import { code, fence, inline, listItem, prose } from '../../sys/text/markdown.ts';
import { count } from '../../sys/text/phrases.ts';
import { findingsPhrase } from '../../sys/text/rule-counts.ts';
import { byHandView, hasTargetCommands, recordFields } from './by-hand.ts';
import { loopArgument, runCommandFor, typedPath } from './paths.ts';
import { landView, workView } from './work-view.ts';

const SHOWN_RULES = 20;
const EXAMPLE_TIME = '2026-01-02T03:04:05Z';

const codes = (words: string[], separator = ', '): string => words.map(code).join(separator);
const shell = (command: string | undefined): string | undefined => command && fence(command, 'sh');
const unlessZero = (ms: number | undefined): string | undefined => (ms ? formatDuration(ms) : undefined);

function withCommand(text: string, lead: string, command: string | undefined): string {
  return command ? `${inline(text)}\n\n${lead}${shell(command)}` : inline(text);
}

function discoveryView(command: DiscoveryCommand): JsonObject {
  const { run, select, format, report, ok_exit_codes } = command;
  return {
    command: shell(run),
    select: select && code(select),
    format: format && code(format),
    report: report && code(report),
    okExitCodes: hasDefaultExitCodes(command) ? undefined : ok_exit_codes.join(' or '),
  };
}

function sampleView({ taken_at, count: total, findings_by_rule, records }: Sample): JsonObject {
  return {
    takenAt: inline(taken_at),
    total: count(total, 'target'),
    findings: findings_by_rule && findingsPhrase(findings_by_rule, { most: SHOWN_RULES, spell: code }),
    isPartial: records.length < total,
    records: records.length > 0 && fence(records.map((record) => toJson(record)).join('\n'), 'json'),
  };
}

function failureView(spec: Spec): JsonObject {
  const { threshold, group_by } = spec.fail_condition_rule;
  const row = { ts: EXAMPLE_TIME, target: '<id>', outcome: 'failed', symptom: '<what is still wrong>' };
  const ownFields = recordFields(spec);
  const cap = maxAttempts(spec);
  return {
    threshold: count(threshold, 'failure'),
    groupBy: codes(group_by, ' and '),
    groupsBySymptom: group_by.includes('symptom'),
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

/** The data for the doc's template. Every string in it is already escaped Markdown. */
export function docView(loop: Loop): JsonObject {
  const { spec } = loop;
  const { runtime } = spec;
  const driver = typedPath(loop, driverPathOf(loop));
  const maxRounds = runtime.max_rounds ?? DEFAULT_MAX_ROUNDS;
  const mayWrite = spec.write_mode !== 'diagnostic_only';
  const hasEvidenceCommands = spec.evidence_sources.some(({ command }) => command);
  const trailRow = mayWrite
    ? ['round 1', '<what you did>', '<why>', '<log, commit or link>', '<what the new list shows>']
    : ['diagnose', '<what you found>', '<why>', '<log or link>', '<how many targets are listed>'];

  return {
    name: inline(spec.loop_name),
    mode: { [spec.write_mode]: true },
    mayWrite,
    assumptions: spec.assumptions.map((assumption) => listItem('-', inline(assumption))),
    goal: prose(spec.goal),
    motivation: prose(spec.motivation),
    scope: prose(spec.target_scope),
    root: code(spec.root),
    rootName: rootName(loop),
    discovery: spec.target_discovery_command.map(discoveryView),
    merges: spec.target_discovery_command.length > 1,
    key: {
      isLine: isLineKey(spec.target_identity_key),
      isCompound: spec.target_identity_key.length > 1,
      paths: codes(spec.target_identity_key),
    },
    hasFormat: hasFormat(spec),
    sample: spec.sample && sampleView(spec.sample),
    criteria: spec.success_criteria.map((criterion) => listItem('-', inline(criterion))),
    staysListed: runtime.done_when === 'verified',
    failure: failureView(spec),
    evidence: spec.evidence_sources.map(({ name, command }, index) =>
      listItem(`${index + 1}.`, withCommand(name, '', command)),
    ),
    hasEvidenceCommands,
    hasTargetCommands: hasTargetCommands(spec),
    blockers: spec.human_only_blockers.map(({ reason, when }) =>
      listItem('-', withCommand(reason, 'It applies when this exits 0:\n\n', when)),
    ),
    blockerReasons: spec.human_only_blockers.map(({ reason }) => listItem('-', inline(reason))),
    localProxy: shell(spec.local_proxy_command),
    verify: shell(runtime.verify),
    pending: shell(runtime.pending),
    probe: shell(runtime.probe),
    ...(mayWrite && { ...workView(runtime), land: landView(spec) }),
    byHand: byHandView(loop),
    notify: mayWrite && shell(runtime.notify),
    mutableState: codes(runtime.mutable_state),
    ledger: code(stateFileOf(spec)),
    trail: code(trailPath(spec.loop_slug)),
    trailRows: fence(`ts\tphase\tdecision\twhy\tevidence\tresult\n${[EXAMPLE_TIME, ...trailRow].join('\t')}`, 'tsv'),
    limits: {
      rounds: maxRounds === 'unbounded' ? undefined : count(maxRounds, 'round'),
      duration: unlessZero(runtime.max_duration),
      timeout: formatDuration(runtime.timeout),
      interval: unlessZero(runtime.interval),
      parallel: runtime.parallel > 1 ? runtime.parallel : undefined,
    },
    specFile: code(basename(loop.specPath)),
    commands: {
      rebuild: shell(driver),
      list: code(`${driver} --json${spec.local_proxy_command ? ' --skip-local-check' : ''}`),
      inspect: code(`${driver} --target ID`),
      run: code(runCommandFor(loop)),
      reset: code(`create-loop reset ${loopArgument(loop)} ID`),
      render: code(`create-loop render ${loopArgument(loop)}`),
    },
  };
}
