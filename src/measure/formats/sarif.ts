import { unescape as percentDecode } from 'node:querystring';
import type { Finding } from '../../state/target.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import type { Silenced } from '../findings.ts';
import { UnreadableOutput } from '../records.ts';
import type { Format } from './format.ts';
import { readDocuments } from './json.ts';
import {
  type ArtifactLocation,
  type Invocation,
  logSchema,
  type Notification,
  type Result,
  type Rule,
  type Run,
} from './sarif-schema.ts';

const HAS_SCHEME = /^[a-z][a-z\d+.-]*:\//i;
/** A syntax error, as Ruff names it now and in earlier releases, one of which gave it no rule, and as Biome does. */
const SYNTAX_RULES = new Set(['invalid-syntax', 'syntax-error', 'E999', 'parse']);
/** golangci-lint's name for a package that does not compile. It then reports nothing else. */
const DOES_NOT_COMPILE = 'typecheck';

const notificationsOf = ({
  toolExecutionNotifications,
  toolConfigurationNotifications,
}: Invocation): Notification[] => [...(toolExecutionNotifications ?? []), ...(toolConfigurationNotifications ?? [])];

function requireSuccess({ invocations }: Run): void {
  const failed = invocations?.find(({ executionSuccessful }) => executionSuccessful === false);
  if (!failed) return;
  const notes = notificationsOf(failed);
  const cause = (notes.find(({ level }) => level === 'error') ?? notes[0])?.message?.text;
  throw new UnreadableOutput(
    `reported that its tool failed${cause ? `: ${oneLine(cause, 200)}` : '.'}\nIts results may be incomplete, so fix that first.`,
  );
}

/** The URI with its bases applied. A base that the log does not define is taken to be the root. */
function uriOf(run: Run, given: ArtifactLocation | undefined): string | undefined {
  const location = given?.uri === undefined ? run.artifacts?.[given?.index ?? -1]?.location : given;
  let uri = location?.uri;
  let baseId = location?.uriBaseId;
  const seen = new Set<string>();
  while (uri !== undefined && baseId && !seen.has(baseId) && !HAS_SCHEME.test(uri) && !uri.startsWith('/')) {
    seen.add(baseId);
    const base = run.originalUriBaseIds?.[baseId];
    if (base?.uri) uri = `${base.uri.replace(/\/$/, '')}/${uri}`;
    baseId = base?.uriBaseId;
  }
  return uri;
}

/** Undefined for a URI that is not a file's. Tools often leave `#` and `?` unescaped, so it is not parsed as a URL. */
function pathOf(uri: string | undefined): string | undefined {
  const path = uri?.replace(/^file:(\/\/[^/]*)?/i, '');
  return !path || HAS_SCHEME.test(path) ? undefined : percentDecode(path);
}

/** Finds a result's rule, which it may name by index or by id. */
function ruleFinder({ tool: { driver, extensions = [] } }: Run): (result: Result) => Rule | undefined {
  const byId = new Map([...extensions, driver].flatMap(({ rules }) => rules ?? []).map((rule) => [rule.id, rule]));
  return ({ rule, ruleId, ruleIndex }) => {
    const component = extensions[rule?.toolComponent?.index ?? -1] ?? driver;
    return component.rules?.[ruleIndex ?? rule?.index ?? -1] ?? byId.get(ruleId ?? rule?.id);
  };
}

function messageOf(run: Run, { message }: Result, rule: Rule | undefined): string {
  const { text, id = '', arguments: values } = message;
  const template = text ?? (rule?.messageStrings?.[id] ?? run.tool.driver.globalMessageStrings?.[id])?.text ?? id;
  if (!values) return template;
  return template.replace(/\{\{|\}\}|\{(\d+)\}/g, (match, index?: string) =>
    index ? (values[Number(index)] ?? match) : match.slice(1),
  );
}

function isProblem({ kind = 'fail', level, baselineState }: Result, rule: Rule | undefined): boolean {
  return kind === 'fail' && (level ?? rule?.defaultConfiguration?.level) !== 'none' && baselineState !== 'absent';
}

function isSuppressed({ suppressions }: Result): boolean {
  return suppressions?.some(({ status = 'accepted' }) => status === 'accepted') ?? false;
}

function findingOf(run: Run, result: Result, rule: Rule | undefined): Finding {
  const place = result.locations?.[0]?.physicalLocation;
  const message = messageOf(run, result, rule);
  const name =
    result.ruleId || result.rule?.id || rule?.id || (message.startsWith('SyntaxError') ? 'syntax-error' : 'finding');
  return {
    file: pathOf(uriOf(run, place?.artifactLocation ?? result.analysisTarget)),
    line: place?.region?.startLine,
    rule: name,
    message,
    fatal: SYNTAX_RULES.has(name) || name === DOES_NOT_COMPILE,
  };
}

/** What the tool says that it could not check, as Bandit does of a file with a syntax error. */
function unread(run: Run): Finding[] {
  return (run.invocations ?? [])
    .flatMap(notificationsOf)
    .filter(({ level }) => level === 'error')
    .map(({ locations, message }) => ({
      file: pathOf(uriOf(run, locations?.[0]?.physicalLocation?.artifactLocation)),
      rule: 'not-checked',
      message: message?.text ?? '',
      fatal: true,
    }));
}

/** SARIF 2.1.0. A result of the kind "fail" is a finding, at any level but "none". */
export const sarif: Format = {
  read(text) {
    const findings: Finding[] = [];
    const silenced: Silenced[] = [];
    const logs = readDocuments(text, logSchema, 'a SARIF log with results', 'Ask the tool for SARIF 2.1.0.');
    for (const run of logs.flatMap(({ runs }) => runs)) {
      requireSuccess(run);
      if (!run.results)
        throw new UnreadableOutput(
          'gave a SARIF run without results, so its tool did not look.\nRun it by hand to see why.',
        );
      findings.push(...unread(run));
      const ruleOf = ruleFinder(run);
      for (const result of run.results) {
        const rule = ruleOf(result);
        if (!isProblem(result, rule)) continue;
        const finding = findingOf(run, result, rule);
        if (isSuppressed(result)) silenced.push({ file: finding.file, rule: finding.rule });
        else findings.push(finding);
      }
    }
    return { findings, silenced, isCutShort: findings.some(({ rule }) => rule === DOES_NOT_COMPILE) };
  },
};
