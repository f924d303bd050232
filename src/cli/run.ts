import { renderDoc } from '../artifacts/doc.ts';
import { EXIT } from '../errors.ts';
import { closingSummary } from '../report/closing-summary.ts';
import { runLoop } from '../run/run-loop.ts';
import type { RunOptions } from '../run/settings.ts';
import { loadLoop } from '../spec/loop.ts';
import type { RunWriteMode } from '../spec/schema.ts';
import { isInteractive, printJson, textPrinter } from './output.ts';
import { unattended } from './unattended.ts';

async function askWriteMode(): Promise<RunWriteMode> {
  const { select } = await import('@inquirer/prompts');
  const choices = [
    { value: 'diagnostic_only', name: 'No, only look' },
    { value: 'worker_owned_writes', name: 'Yes, let the worker fix them' },
  ] as const;
  return select({ message: 'May this run change things?', choices }, { output: process.stderr });
}

export default async function run(name: string | undefined, flags: RunOptions & { json?: boolean }): Promise<number> {
  const loop = loadLoop(name);
  const mustAsk = loop.spec.write_mode === 'choose_each_run' && !flags.writeMode && !flags.diagnose && isInteractive();
  const writeMode = mustAsk ? await askWriteMode() : flags.writeMode;
  const printer = textPrinter(flags);

  const report = await unattended(printer, (hooks) => runLoop(loop, { ...flags, writeMode, ...hooks }, renderDoc));

  printer.line(['', ...closingSummary(report, name ?? report.loop, printer.paint, flags.stateFile)].join('\n'));
  const resumeHint = report.exit > 128 ? ' The same command carries on.' : '';
  const isTrouble = report.exit === EXIT.failed || report.exit === EXIT.usage;
  (isTrouble ? textPrinter({ json: true }) : printer).line(report.reason + resumeHint);
  if (flags.json) printJson(report);
  return report.exit;
}
