import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { CommandRunner } from '../spec/commands/runner.ts';
import { completed } from '../spec/early-stop.ts';
import { hasFormat, isTestFormat } from '../spec/formats.ts';
import type { Improve } from '../spec/improve.ts';
import { valueFor } from '../spec/improve.ts';
import { SPEC_SUFFIX } from '../spec/locate.ts';
import type { Spec } from '../spec/schema.ts';
import type { TestCommand } from '../spec/test-command.ts';
import { idOf } from '../state/identity.ts';
import type { Target } from '../state/target.ts';
import { relocateText, relocateValue } from '../sys/files/relocate.ts';
import { isObject, toJson } from '../sys/text/json.ts';
import { commandLine, count, didYouMean, oneLine } from '../sys/text/phrases.ts';
import { DiscoveryError, type DiscoveryOptions, type Limits, runDiscoveryCommand } from './command.ts';
import type { Coverage } from './findings.ts';
import type { Report } from './formats/format.ts';
import { groupFindings } from './group.ts';
import { limitOf, MAX_DISCOVERY_BYTES, MAX_RECORDS } from './limits.ts';
import type { Measured, Numbers } from './numbers/numbers.ts';
import { listingOf } from './numbers/numbers.ts';
import { decodeOutput, readRecords, requireUtf8Name, UnreadableOutput } from './records.ts';
import { isFormatted, runForFindings } from './run-for-findings.ts';
import { type TestResults, testsIn } from './tests/results.ts';

export { DiscoveryError, type DiscoveryOptions };

export interface Listing extends Partial<Measured> {
  /** By id, in the order of discovery. */
  targets: Map<string, Target>;
  /** Records before dedupe. With a format, findings. */
  discovered: number;
  warnings: string[];
  /** Present if a command has a format. */
  coverage?: Coverage;
  /** Present if a command runs tests. */
  tests?: TestResults;
}

function missingKey(record: unknown, key: string[]): UnreadableOutput {
  const guess = isObject(record) && key.length === 1 ? didYouMean(key.join(), Object.keys(record)) : '';
  return new UnreadableOutput(
    `printed a record without a usable "${key.join('", "')}": ${oneLine(toJson(record), 200)}\n` +
      `If that is an error message, fix its cause. If not, check target_identity_key, or use select to name the array.${guess}`,
  );
}

const TOO_MANY = `took the discovery past ${count(MAX_RECORDS, 'record')}.\nNarrow it.`;

/** Commands merge in order, and the first record with an id wins. */
async function listRecords(
  runner: CommandRunner,
  spec: Spec,
  options: DiscoveryOptions,
  limits: Limits,
): Promise<Listing> {
  const listing: Listing = { targets: new Map(), discovered: 0, warnings: [] };
  const { root, move } = options;
  const identity = { key: spec.target_identity_key, root: move ? relocateText(root, move) : root };

  for (const command of spec.target_discovery_command) {
    const { stdout, stderr } = await runDiscoveryCommand(runner, command, options, limits);

    const before = listing.discovered;
    try {
      for (const printed of readRecords(decodeOutput(stdout), identity.key, command.select)) {
        if (++listing.discovered > MAX_RECORDS) throw new UnreadableOutput(TOO_MANY);
        const record = move ? relocateValue(printed, move) : printed;
        const id = idOf(record, identity);
        if (id === undefined) throw missingKey(record, identity.key);
        requireUtf8Name(id, stdout);
        if (!listing.targets.has(id)) listing.targets.set(id, { id, record });
      }
    } catch (error) {
      throw error instanceof UnreadableOutput ? new DiscoveryError(command, error.message, stderr) : error;
    }
    const listed = listing.discovered - before;
    if (listed === limitOf(command.run)) {
      listing.warnings.push(
        `Discovery listed exactly its limit of ${listed}, so a target pushed off the list would look fixed. Raise the limit in: ${commandLine(command.run)}`,
      );
    }
  }
  return listing;
}

/** The spec, the doc and the driver quote what the loop looks for, and no worker may change them. */
function isOwnFile(file: string, slug: string, root: string): boolean {
  const specName = slug + SPEC_SUFFIX;
  const isNamedSo = [specName, `${slug}.md`, `${slug}-driver.sh`].includes(basename(file));
  return isNamedSo && existsSync(join(root, dirname(file), specName));
}

export const testCommandsOfDiscovery = ({ target_discovery_command: commands }: Spec): TestCommand[] =>
  commands.flatMap(({ run, format, report }) => (isTestFormat(format) ? { run, format, report } : []));

/** The findings of all commands are pooled, and those with one id make one target. */
async function listFindings(
  runner: CommandRunner,
  spec: Spec,
  options: DiscoveryOptions,
  limits: Limits,
): Promise<Listing> {
  const reports: Required<Report>[] = [];
  let discovered = 0;
  for (const command of spec.target_discovery_command.filter(isFormatted)) {
    const report = await runForFindings(runner, command, options, limits);
    report.findings = report.findings.filter(({ file = '' }) => !isOwnFile(file, spec.loop_slug, options.root));
    discovered += report.findings.length;
    if (discovered > MAX_RECORDS) throw new DiscoveryError(command, TOO_MANY);
    reports.push(report);
  }
  const findings = reports.flatMap((report) => report.findings);
  const coverage = {
    silenced: reports.flatMap(({ silenced }) => silenced),
    passed: reports.flatMap(({ passed }) => passed),
    isCutShort: reports.some(({ isCutShort }) => isCutShort),
  };
  const tests = testCommandsOfDiscovery(spec).length > 0 ? testsIn({ findings, ...coverage }) : undefined;
  return { targets: groupFindings(findings, spec.target_identity_key), discovered, warnings: [], coverage, tests };
}

/** One run of each command. A name is refused a second time, since the program under a benchmark could have printed it. */
async function listNumbers(
  runner: CommandRunner,
  spec: Spec,
  options: DiscoveryOptions,
  limits: Limits,
): Promise<Listing> {
  const improve = spec.runtime.improve as Improve;
  const numbers: Numbers = new Map();
  for (const command of spec.target_discovery_command.filter(isFormatted)) {
    for (const metric of (await runForFindings(runner, command, options, limits)).numbers) {
      const [name, value] = [metric.name, command.select ? metric.cpu : metric.value];
      const failure = (problem: string): DiscoveryError =>
        new DiscoveryError(command, `printed "${oneLine(name, 200)}"${problem}`);
      if (value === undefined) throw failure(" with no CPU time, which only hyperfine's JSON has.\nDrop select.");
      if (numbers.has(name)) throw failure(' twice.\nGive each number a name of its own.');
      if (!valueFor(name, improve.direction))
        throw failure(', which has no direction.\nAdd it to runtime.improve.direction, or "*" for all others.');
      numbers.set(name, [value]);
    }
  }
  return listingOf({ numbers, improve });
}

/** Asks the world what is left. */
export async function discover(runner: CommandRunner, spec: Spec, options: DiscoveryOptions): Promise<Listing> {
  for (const command of spec.target_discovery_command) {
    const whole = completed(command);
    if (whole !== command.run)
      throw new DiscoveryError(
        command,
        `stops early, so a target past its limit would look fixed.\nWrite it as: ${whole}`,
      );
  }
  const limits = { timeoutMs: spec.runtime.discovery_timeout, maxBytes: MAX_DISCOVERY_BYTES };
  const list = spec.runtime.improve ? listNumbers : hasFormat(spec) ? listFindings : listRecords;
  return list(runner, spec, options, limits);
}
