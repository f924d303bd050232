import { relative } from 'node:path';
import { auditLoop } from '../author/audit/audit.ts';
import { type Fix, linesOf, mergeFixes } from '../author/audit/fixes.ts';
import { type AuditReport, type AuditTrial, SHORTCUT_NAMES } from '../author/audit/report.ts';
import type { Loop } from '../spec/loop.ts';
import { loadLoop } from '../spec/loop.ts';
import { EXIT } from '../sys/errors.ts';
import { count, indent, oneLine } from '../sys/text/phrases.ts';
import { interruptibly } from './interruption.ts';
import { inChosenRepository } from './one-repository.ts';
import { type Printer, printJson, textPrinter, warn } from './output.ts';

const COLOURS = { refused: 'green', lands: 'red', not_applicable: 'dim' } as const;
const WIDTHS = { name: Math.max(...SHORTCUT_NAMES.map(({ length }) => length)), result: 8, by: 16 };

function rowOf({ name, result, by, detail }: AuditTrial, { paint }: Printer): string {
  const word = (result === 'not_applicable' ? 'n/a' : result).padEnd(WIDTHS.result);
  return [
    name.padEnd(WIDTHS.name),
    paint(COLOURS[result], word),
    oneLine(by ?? '').padEnd(WIDTHS.by),
    oneLine(detail, 120),
  ].join(' ');
}

function conclusion({ trials }: AuditReport, fixes: Fix[], { specPath }: Loop): string {
  const played = trials.filter(({ result }) => result !== 'not_applicable').length;
  if (played === 0) return 'No shortcut could be played, so nothing was tested.';
  if (fixes.length === 0) return `${count(played, 'shortcut')} played, and none lands.`;
  const lines = indent(linesOf(mergeFixes(fixes)).join('\n'));
  return `${fixes.length} of ${played} would land. Add this to ${relative('.', specPath)}, beside what it has:\n\n${lines}`;
}

/** Prints each row as its trial ends, since one may have to wait for the tests. */
export async function showAudit(loop: Loop, out: Printer = textPrinter()): Promise<AuditReport> {
  const fixes: Fix[] = [];
  const onTrial = (trial: AuditTrial, fix?: Fix): void => {
    out.line(rowOf(trial, out));
    if (fix) fixes.push(fix);
  };
  const titles = [
    'shortcut'.padEnd(WIDTHS.name),
    'result'.padEnd(WIDTHS.result),
    'by'.padEnd(WIDTHS.by),
    'what it does',
  ];
  out.line(out.paint('bold', titles.join(' ')));
  const report = await interruptibly((signal) => auditLoop(loop, { signal, onWarning: warn, onTrial }));
  out.line(`\n${conclusion(report, fixes, loop)}`);
  return report;
}

export default async function audit(
  name: string | undefined,
  flags: { json?: boolean; repo?: string },
): Promise<number> {
  const report = await showAudit(await inChosenRepository(loadLoop(name), flags), textPrinter(flags));
  if (flags.json) printJson(report);
  return report.trials.some(({ result }) => result === 'lands') ? EXIT.failed : EXIT.done;
}
