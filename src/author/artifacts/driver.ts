import { basename, posix } from 'node:path';
import template from '../../../templates/driver.sh.hbs';
import { statePaths } from '../../engine/check/state-paths.ts';
import { evidenceLabel, localProxyLabel, reminder, SHOWN_ROWS, title } from '../../engine/check/wording.ts';
import { limitOf, MAX_DISCOVERY_BYTES, MAX_RECORDS } from '../../measure/limits.ts';
import { ERROR_FIELDS } from '../../measure/records.ts';
import { maxAttempts, stateFileOf } from '../../spec/defaults.ts';
import { hasFormat } from '../../spec/formats.ts';
import type { Loop } from '../../spec/loop.ts';
import type { Spec } from '../../spec/schema.ts';
import { isLineKey } from '../../state/identity.ts';
import { formatDuration } from '../../sys/text/duration.ts';
import { oneLine, shellQuote } from '../../sys/text/phrases.ts';
import { fillTemplate } from './template.ts';

/** Always in quotes, so that no word of a user's looks like a keyword or a number to a reader or to shellcheck. */
function quote(text: string): string {
  const word = shellQuote(text);
  return word.startsWith("'") ? word : `'${word}'`;
}

const words = (...texts: string[]): string => texts.map(quote).join(' ');
const timeLimit = (ms: number) => ({ seconds: ms / 1000, text: formatDuration(ms) });

function specJson(spec: Spec): string {
  const fields = {
    loop: spec.loop_slug,
    write_mode: spec.write_mode,
    key: spec.target_identity_key,
    ...spec.fail_condition_rule,
    max_attempts: maxAttempts(spec),
  };
  const lines = Object.entries(fields).map(([name, value]) => `  "${name}": ${JSON.stringify(value)}`);
  return quote(`{\n${lines.join(',\n')}\n}`);
}

function stateFileWord(spec: Spec): string {
  const path = posix.normalize(stateFileOf(spec));
  if (posix.isAbsolute(path)) return quote(path);
  const [, parents = '', rest = ''] = /^((?:\.\.\/)*)(.*)$/s.exec(path) ?? [];
  return `${parents ? `$(cd ${parents} && pwd)` : '$root'}/${quote(rest)}`;
}

function discoveryView({ target_discovery_command: commands, target_identity_key: key }: Spec) {
  const selects = commands.some(({ select }) => select);
  const limits = commands.some(({ run }) => limitOf(run) !== undefined);
  return {
    discoveries: commands.map(({ run, ok_exit_codes, select = '' }) =>
      words(run, ok_exit_codes.join(', '), ...(selects ? [select] : []), ...(limits ? [`${limitOf(run) ?? ''}`] : [])),
    ),
    selects,
    unselected: commands.some(({ select }) => !select),
    limits,
    limitArgument: selects ? '"$4"' : '"$3"',
    allowsFailure: commands.some(({ ok_exit_codes }) => ok_exit_codes.some((code) => code !== 0)),
    lineKey: isLineKey(key),
    compoundKey: key.length > 1,
    errorFields: ERROR_FIELDS.source,
    maxBytes: MAX_DISCOVERY_BYTES,
    maxRecords: MAX_RECORDS,
  };
}

function inspectionView(spec: Spec) {
  const { probe } = spec.runtime;
  const evidence = spec.evidence_sources.flatMap(({ name, command }) =>
    command ? words(evidenceLabel(name), command) : [],
  );
  const runsPerTarget = evidence.length > 0 || probe !== undefined;
  return { evidence, probe: probe && quote(probe), runsPerTarget, copies: runsPerTarget && words(...statePaths(spec)) };
}

/** What the driver's template gets: a flag for each feature that the loop uses, and users' text as shell words. */
export function driverView({ spec, specPath }: Loop) {
  const { group_by } = spec.fail_condition_rule;
  const proxy = spec.local_proxy_command;
  const paths = [...spec.target_identity_key, ...group_by, ...spec.target_discovery_command.map((each) => each.select)];
  return {
    name: oneLine(spec.loop_name),
    slug: spec.loop_slug,
    hasFormat: hasFormat(spec),
    specFile: quote(basename(specPath)),
    title: quote(title(spec)),
    reminder: quote(reminder(spec)),
    specJson: specJson(spec),
    // The leading ./ keeps `cd` from consulting CDPATH, or reading the name as an option.
    root: quote(/^(\/|\.\.?(\/|$))/.test(spec.root) ? spec.root : `./${spec.root}`),
    stateFile: stateFileWord(spec),
    nestedPaths: paths.some((path) => path && /\.|^\d+$/.test(path)),
    groupsByFields: group_by.length > 1,
    shownRows: SHOWN_ROWS,
    discoveryTimeout: timeLimit(spec.runtime.discovery_timeout),
    timeout: timeLimit(spec.runtime.timeout),
    localProxy: proxy && { label: quote(localProxyLabel(proxy)), command: quote(proxy) },
    ...discoveryView(spec),
    ...inspectionView(spec),
  };
}

export function renderDriver(loop: Loop): string {
  return fillTemplate(loop, 'driver.sh.hbs', template, driverView(loop));
}
