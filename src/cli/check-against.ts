import type { Gained } from '../engine/check/against.ts';
import { type AgainstReport, checkAgainst } from '../engine/check/against.ts';
import { SHOWN_ROWS } from '../engine/check/wording.ts';
import type { Loop } from '../spec/loop.ts';
import { describeShift } from '../state/numbers.ts';
import type { Finding } from '../state/target.ts';
import { EXIT } from '../sys/errors.ts';
import { count, indent, oneLine, someOf } from '../sys/text/phrases.ts';
import type { Printer } from './output.ts';
import { printJson, textPrinter, warn } from './output.ts';

const SHOWN_FINDINGS = 5;

function describeFinding({ file, line, test, message }: Finding): string {
  const place = file && line ? `${file}:${line}` : file;
  return oneLine([place, test, message].filter(Boolean).join(': '), 160);
}

function describeGain({ id, rule, before, after, findings = [] }: Gained): string {
  if (rule === undefined) return oneLine(id);
  const places = someOf(findings.map(describeFinding), SHOWN_FINDINGS).join('\n');
  const how = after > before ? `went from ${before} to ${after}` : `has ${count(findings.length, 'new finding')}`;
  return `${oneLine(id)}: ${oneLine(rule)} ${how}\n${indent(places)}`;
}

function describeTotals({ target_count, finding_count }: AgainstReport | AgainstReport['against']): string {
  const targets = count(target_count, 'target');
  return finding_count === undefined ? targets : `${count(finding_count, 'finding')} in ${targets}`;
}

function showTargets(report: AgainstReport, out: Printer): void {
  const { against, gained } = report;
  out.line(`${oneLine(against.ref)} has ${describeTotals(against)}. The working tree has ${describeTotals(report)}.`);
  if (gained.length === 0) out.line(out.paint('green', 'Nothing was gained.'));
  else out.line(`${out.paint('red', 'Gained:')}\n${indent(someOf(gained.map(describeGain), SHOWN_ROWS).join('\n'))}`);
}

function showNumbers({ against, gained, numbers = [] }: AgainstReport, out: Printer): void {
  const worse = numbers.filter(({ name }) => gained.some(({ id }) => id === name));
  const listed = (shifts: typeof numbers): string => indent(someOf(shifts.map(describeShift), SHOWN_ROWS).join('\n'));
  out.line(`From ${oneLine(against.ref)} to the working tree:\n${listed(numbers)}`);
  out.line(
    worse.length === 0 ? out.paint('green', 'No number is worse.') : `${out.paint('red', 'Worse:')}\n${listed(worse)}`,
  );
}

export async function compareWithRef(
  loop: Loop,
  ref: string,
  flags: { json?: boolean },
  signal: AbortSignal,
): Promise<number> {
  const out = textPrinter(flags);
  const report = await checkAgainst(loop, ref, { signal, onWarning: warn });
  (report.numbers ? showNumbers : showTargets)(report, out);
  if (flags.json) printJson(report);
  return report.gained.length > 0 ? EXIT.failed : EXIT.done;
}
