import { renderBrief } from '../author/artifacts/doc.ts';
import { runLoop } from '../engine/run-loop.ts';
import { runReport } from '../engine/run-report.ts';
import type { RunOptions } from '../engine/settings.ts';
import { closingSummary } from '../report/closing-summary.ts';
import { landOf } from '../spec/land.ts';
import type { Loop } from '../spec/loop.ts';
import { loadLoop } from '../spec/loop.ts';
import { spansRepositories } from '../spec/repositories.ts';
import type { RunWriteMode } from '../spec/schema.ts';
import { findStore } from '../state/find-store.ts';
import { recordRefusal } from '../state/journal/history.ts';
import { RunState } from '../state/journal/state.ts';
import { liveRun } from '../state/lock-file.ts';
import { storeOf } from '../state/store.ts';
import { EXIT, expectedError } from '../sys/errors.ts';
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

/** Under cron, a spec that no longer loads would otherwise leave the last good run as the last word. */
async function loadOrRecord(name: string | undefined): Promise<Loop> {
  try {
    return loadLoop(name);
  } catch (error) {
    const refusal = expectedError(error);
    const store = refusal && (await findStore(name).catch(() => undefined));
    if (refusal && store && !liveRun(store)) recordRefusal(store, { exit: refusal.exitCode, reason: refusal.message });
    throw error;
  }
}

export default async function run(name: string | undefined, flags: RunOptions & { json?: boolean }): Promise<number> {
  const loop = await loadOrRecord(name);
  const mustAsk = loop.spec.write_mode === 'choose_each_run' && !flags.writeMode && !flags.diagnose && isInteractive();
  const writeMode = mustAsk ? await askWriteMode() : flags.writeMode;
  const printer = textPrinter(flags);

  const start = spansRepositories(loop, flags)
    ? (await import('../engine/repositories/run.ts')).runInRepositories
    : runLoop;
  const report = await unattended(printer, (hooks) =>
    start(loop, { ...flags, writeMode, ...hooks }, renderBrief),
  ).catch((error: unknown) => {
    const failure = expectedError(error);
    // A refusal prints no report, but a program that asked for JSON gets one for any other failure to start.
    if (flags.json && failure && failure.exitCode !== EXIT.usage) {
      const mode =
        (writeMode ?? loop.spec.write_mode) === 'worker_owned_writes' && !flags.diagnose
          ? 'worker_owned_writes'
          : 'diagnostic_only';
      printJson(
        runReport(loop.spec.loop_slug, mode, new RunState(), { exit: failure.exitCode, reason: failure.message }),
      );
    }
    throw error;
  });

  if (report.repositories) {
    const { startOfReport } = await import('./repositories-view.ts');
    printer.line(`\n${await startOfReport(storeOf(loop), printer, ['repositories', 'needs', 'pulls'], name)}\n`);
  } else printer.line(['', ...closingSummary(report, name ?? report.loop, printer.paint, flags.stateFile)].join('\n'));
  const { to, branch } = landOf(loop.spec);
  if (to === 'branch' && report.targets.some(({ commit }) => commit))
    printer.line(`The commits are on the branch ${branch}.`);
  const resumeHint = report.exit > 128 ? ' The same command carries on.' : '';
  const isTrouble = report.exit === EXIT.failed || report.exit === EXIT.usage;
  (isTrouble ? textPrinter({ json: true }) : printer).line(report.reason + resumeHint);
  if (flags.json) printJson(report);
  return report.exit;
}
