import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { renderBrief } from '../author/artifacts/doc.ts';
import type { Estimate } from '../engine/pilot/estimate.ts';
import { type PilotOptions, type PilotReport, pilotLoop } from '../engine/pilot/pilot.ts';
import { pilotInRepositories } from '../engine/repositories/pilot.ts';
import { numberLines } from '../report/closing-summary.ts';
import { diffLines } from '../report/diff-view.ts';
import { loadLoop } from '../spec/loop.ts';
import { spansRepositories } from '../spec/repositories.ts';
import { unlessGone } from '../sys/files/deletable.ts';
import { formatDuration } from '../sys/text/duration.ts';
import { count, grouped, indent, oneLine, printable } from '../sys/text/phrases.ts';
import { type Printer, printJson, textPrinter } from './output.ts';
import { unattended } from './unattended.ts';

const MAX_LINES_A_FILE = 40;

/** The start of each file's part of a patch, since a fixer's may run to thousands of lines. */
function showDiff(patch: string, { line, paint }: Printer): void {
  for (const part of patch.split(/^(?=diff --git )/m)) {
    const lines = diffLines(part, paint);
    line(lines.slice(0, MAX_LINES_A_FILE).join('\n'));
    if (lines.length > MAX_LINES_A_FILE)
      line(paint('dim', `and ${count(lines.length - MAX_LINES_A_FILE, 'more line')}`));
  }
}

function showTargets({ targets }: Pick<PilotReport, 'targets'>, root: string, out: Printer): void {
  for (const { id, status, by_loop, reason, patch } of targets) {
    out.line(
      `${oneLine(id)}: ${by_loop ? out.paint('green', 'would be fixed') : out.paint('red', `would be left ${status}`)}`,
    );
    if (reason) out.line(indent(printable(reason)));
    const refused = patch && unlessGone(() => readFileSync(join(root, patch), 'utf8'));
    if (refused) showDiff(refused, out);
  }
}

function describeEstimate(estimate: Estimate): string {
  const { attempts, targets, fixed, findings, findings_cleared = 0, duration_ms, cost_usd } = estimate;
  const cleared = findings ? ` and ${grouped(findings_cleared)} of ${count(findings, 'finding')} cleared` : '';
  const cost = cost_usd > 0 ? `about $${cost_usd.toFixed(2)}` : 'with no cost reported';
  const duration = formatDuration(Math.ceil(duration_ms / 1000) * 1000);
  return `For all ${count(targets, 'target')}: about ${grouped(fixed)} fixed${cleared}, in about ${duration}, ${cost}.\nThat rests on ${count(attempts, 'attempt')}. A larger --count makes it surer.`;
}

export default async function pilot(
  name: string | undefined,
  flags: PilotOptions & { json?: boolean },
): Promise<number> {
  const loop = loadLoop(name);
  const out = textPrinter(flags);
  const start = spansRepositories(loop, flags) ? pilotInRepositories : pilotLoop;
  const report = await unattended(out, (hooks) => start(loop, { ...flags, ...hooks }, renderBrief));
  for (const part of report.repositories ?? [{ ...report, name: '', root: loop.root }]) {
    out.line(part.name && `\n${out.paint('bold', oneLine(part.name))}`);
    if (part.patch) {
      showDiff(part.diff, out);
      out.line(`\nAll that passed is in ${relative(loop.root, join(part.root, part.patch))}.\n`);
    }
    showTargets(part, part.root, out);
    for (const line of numberLines(part)) out.line(line);
    if (part.name && part.targets.length === 0) out.line(indent(printable(part.reason)));
  }
  out.line(report.estimate && report.exit === 0 ? `\n${describeEstimate(report.estimate)}` : report.reason);
  out.line('Nothing has landed, and no failure was counted.');
  if (flags.json) printJson(report);
  return report.exit;
}
