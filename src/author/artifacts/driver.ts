import { readFileSync } from 'node:fs';
import { basename, posix } from 'node:path';
import template from '../../../templates/driver.sh.hbs';
import { statePaths } from '../../engine/check/state-paths.ts';
import { evidenceLabel, localProxyLabel, NO_ANSWER, reminder, SHOWN_ROWS, title } from '../../engine/check/wording.ts';
import { limitOf, MAX_DISCOVERY_BYTES, MAX_RECORDS } from '../../measure/limits.ts';
import { ERROR_FIELDS } from '../../measure/records.ts';
import { answerLines, isScript, STOP_AT_FAILURE } from '../../spec/commands/script.ts';
import { maxAttempts, stateFileOf } from '../../spec/defaults.ts';
import { hasFormat } from '../../spec/formats.ts';
import type { Loop } from '../../spec/loop.ts';
import type { DiscoveryCommand, Spec } from '../../spec/schema.ts';
import { FAILED_SPELLINGS } from '../../state/ledger/rows.ts';
import { MAX_UNANSWERED } from '../../state/ledger/standings.ts';
import { unlessGone } from '../../sys/files/deletable.ts';
import { indent, oneLine, printable, shellQuote } from '../../sys/text/phrases.ts';
import { specChecksum } from './checksum.ts';
import { renderSpecFile } from './spec-file.ts';
import { fillTemplate } from './template.ts';

/** What the part that is the same in every driver takes from the runtime, so that the two agree. */
const SHARED = {
  errorFields: ERROR_FIELDS.source,
  failedSpellings: FAILED_SPELLINGS.map((word) => `"${word}"`).join(', '),
  maxBytes: MAX_DISCOVERY_BYTES,
  maxRecords: MAX_RECORDS,
  maxUnanswered: MAX_UNANSWERED,
  noAnswer: JSON.stringify(NO_ANSWER),
  shownRows: SHOWN_ROWS,
  stopAtFailure: shellQuote(STOP_AT_FAILURE),
};

/** Always in quotes, so that no word of a user's looks like a keyword or a number to a reader or to shellcheck. */
function quote(text: string): string {
  const word = shellQuote(text);
  return word.startsWith("'") ? word : `'${word}'`;
}

/** A command exactly as it was typed, in a here-document that it cannot end. */
function hereDocument(command: string): string {
  let end = 'BASH';
  while (command.includes(end)) end += '_';
  return `<<'${end}'\n${command.replace(/\n+$/, '')}\n${end}`;
}

function discoveryArguments({ run, ok_exit_codes: codes, select }: DiscoveryCommand): string {
  const limit = limitOf(run);
  return [
    `--ok-exit-codes ${quote(codes.join(', '))}`,
    ...(select ? [`--select ${quote(select)}`] : []),
    ...(limit === undefined ? [] : [`--limit ${limit}`]),
    ...(isScript(run) ? [`--last-lines '${answerLines(run).join(' ')}'`] : []),
    hereDocument(run),
  ].join(' ');
}

/** A driver that hands over to `create-loop check` runs no command itself, so it shows them in a comment. */
function commandsAsComment({ target_discovery_command, evidence_sources, runtime, local_proxy_command }: Spec): string {
  const sections = [
    ['The repositories, in each of which the rest run:', runtime.repositories],
    ...target_discovery_command.map(({ run, format }) => [
      format ? `Discovery, read as ${runtime.improve ? 'numbers' : 'findings'}:` : 'Discovery:',
      run,
    ]),
    ...evidence_sources.map(({ name, command }) => [`With --target, ${evidenceLabel(name)}`, command]),
    ['With --target, the probe:', runtime.probe],
    ['The tests:', local_proxy_command],
  ];
  return sections
    .flatMap(([label, command]) => (command ? `${label}\n${indent(printable(command).trimEnd())}` : []))
    .join('\n\n')
    .replace(/^/gm, '# ')
    .replace(/^# ( *shellcheck )/gm, '# $ $1')
    .replace(/ +$/gm, '');
}

const specTextOf = ({ specPath, answers }: Loop): string =>
  unlessGone(() => readFileSync(specPath, 'utf8')) ?? renderSpecFile(answers);

/** What the driver's template gets. Users' text is in shell words and here-documents. */
function driverView(loop: Loop, specText = specTextOf(loop)) {
  const { spec } = loop;
  const { probe, timeout, discovery_timeout } = spec.runtime;
  const tests = spec.local_proxy_command;
  const hasRepositories = spec.runtime.repositories !== undefined;
  return {
    ...SHARED,
    name: oneLine(spec.loop_name),
    slug: spec.loop_slug,
    hasFormat: hasFormat(spec),
    handsOver: hasFormat(spec) || hasRepositories,
    hasRepositories,
    specFile: quote(basename(loop.specPath)),
    specChecksum: specChecksum(specText),
    title: quote(title(spec)),
    writeMode: spec.write_mode,
    reminder: `"${reminder(spec)}"`,
    // The leading ./ keeps `cd` from consulting CDPATH, or reading the name as an option.
    root: quote(/^(\/|\.\.?(\/|$))/.test(spec.root) ? spec.root : `./${spec.root}`),
    ledger: quote(posix.normalize(stateFileOf(spec))),
    identityKey: quote(JSON.stringify(spec.target_identity_key)),
    failRule: quote(JSON.stringify({ ...spec.fail_condition_rule, max_attempts: maxAttempts(spec) })),
    discoverySeconds: discovery_timeout / 1000,
    seconds: timeout / 1000,
    discoveries: spec.target_discovery_command.map(discoveryArguments),
    evidence: spec.evidence_sources.flatMap(({ name, command }) =>
      command ? `${quote(evidenceLabel(name))} ${hereDocument(command)}` : [],
    ),
    copies: statePaths(spec).map(quote).join(' '),
    probe: probe && hereDocument(probe),
    tests: tests && `${quote(localProxyLabel(tests))} ${hereDocument(tests)}`,
    commands: commandsAsComment(spec),
  };
}

export function renderDriver(loop: Loop, specText?: string): string {
  return fillTemplate(loop, 'driver.sh.hbs', template, driverView(loop, specText));
}
