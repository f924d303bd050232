import type { Gained } from '../engine/check/against.ts';
import { type AgainstReport, checkAgainst } from '../engine/check/against.ts';
import { SHOWN_ROWS } from '../engine/check/wording.ts';
import type { Loop } from '../spec/loop.ts';
import type { Finding } from '../state/target.ts';
import { EXIT } from '../sys/errors.ts';
import { count, indent, oneLine, someOf } from '../sys/text/phrases.ts';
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

export async function compareWithRef(
  loop: Loop,
  ref: string,
  flags: { json?: boolean },
  signal: AbortSignal,
): Promise<number> {
  const out = textPrinter(flags);
  const report = await checkAgainst(loop, ref, { signal, onWarning: warn });
  const { against, gained } = report;
  out.line(`${oneLine(ref)} has ${describeTotals(against)}. The working tree has ${describeTotals(report)}.`);
  if (gained.length === 0) out.line(out.paint('green', 'Nothing was gained.'));
  else out.line(`${out.paint('red', 'Gained:')}\n${indent(someOf(gained.map(describeGain), SHOWN_ROWS).join('\n'))}`);
  if (flags.json) printJson(report);
  return gained.length > 0 ? EXIT.failed : EXIT.done;
}
