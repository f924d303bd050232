import { relative } from 'node:path';
import { isatty } from 'node:tty';
import { renderBrief } from '../author/artifacts/doc.ts';
import { personName, refuseInsideAttempt } from '../engine/overrides.ts';
import { runLoop } from '../engine/run-loop.ts';
import type { RunOptions } from '../engine/settings.ts';
import { Draft } from '../engine/takeover/draft.ts';
import type { Handover, Takeover } from '../engine/takeover/person-worker.ts';
import { closingSummary } from '../report/closing-summary.ts';
import { withRunner } from '../spec/commands/runner.ts';
import { typedId } from '../state/identity.ts';
import type { RunListener } from '../state/journal/writer.ts';
import { storeOf } from '../state/store.ts';
import { EXIT, UsageError } from '../sys/errors.ts';
import { Git } from '../sys/git/git.ts';
import { lastLines, oneLine, printable } from '../sys/text/phrases.ts';
import { loadLoopBefore, TARGET_ID } from './loop-before-id.ts';
import { inChosenRepository } from './one-repository.ts';
import type { Printer } from './output.ts';
import { printJson, textPrinter } from './output.ts';
import { plainProgress } from './progress/plain.ts';

const EVIDENCE_LINES = 15;

function introduce({ attempt, isApplied }: Handover, isShell: boolean, { line, paint }: Printer): void {
  const { target, cwd, evidence, patch, checkout } = attempt;
  const lines = [
    paint('bold', `\nYou have ${oneLine(target.id, 200)}, in ${oneLine(cwd, 500)}`),
    evidence.trim() && paint('dim', lastLines(printable(evidence), EVIDENCE_LINES)),
    isApplied && 'The last change is applied, uncommitted.',
    patch && !isApplied && paint('yellow', 'The last change could not be applied. It is in $LOOP_PATCH_FILE.'),
    isShell && '  cat $LOOP_TARGET_FILE $LOOP_EVIDENCE_FILE   what is wrong',
    isShell && checkout && '  create-loop verify                          try the gates',
    checkout
      ? `When you ${isShell ? 'exit' : 'quit'}, the change goes through the gates, and lands if it passes.\n`
      : `When you ${isShell ? 'exit' : 'quit'}, discovery says whether it is resolved.\n`,
  ];
  for (const text of lines) if (text) line(text);
}

export default async function takeover(
  first: string | undefined,
  second: string | undefined,
  flags: { agent?: string; stateFile?: string; repo?: string; json?: boolean },
): Promise<number> {
  const { loop: whole, name, words } = loadLoopBefore([TARGET_ID], first, second);
  const loop = await inChosenRepository(whole, flags);
  const [given] = words;
  refuseInsideAttempt(loop, 'takeover');
  if (loop.spec.runtime.isolation === 'scratch')
    throw new UsageError(
      'With isolation: scratch a checkout is thrown away, and your work would go with it.\n  Fix the target in the project, or use isolation: worktree.',
    );
  if (!process.stdin.isTTY) throw new UsageError('takeover opens a shell or an agent, so it needs a terminal.');

  const id = typedId(given, loop.root);
  const printer = textPrinter(flags);
  const ending = new AbortController();
  let isInside = false;
  // While the person has the terminal, these keys are for whatever they are running.
  for (const signal of ['SIGINT', 'SIGQUIT'] as const) process.on(signal, () => isInside || ending.abort(signal));
  for (const signal of ['SIGTERM', 'SIGHUP'] as const) process.on(signal, () => ending.abort(signal));

  const handOver: Takeover['handOver'] = async (handover, inside) => {
    introduce(handover, flags.agent === undefined, printer);
    isInside = true;
    await inside().finally(() => {
      isInside = false;
    });
    // A shell also exits when its terminal is closed, often before any SIGHUP arrives here. That offers nothing.
    if (!isatty(process.stdin.fd)) ending.abort('SIGHUP');
    ending.signal.throwIfAborted();
  };
  const progress = plainProgress(printer);
  const onEvent: RunListener = (event, state) => {
    if (event.type === 'notice') progress.onEvent(event, state);
    else if (event.type === 'doing') printer.line(printer.paint('dim', event.text));
    else if (event.type === 'queued') printer.line(printer.paint('dim', 'running the gates'));
  };
  const options: RunOptions = {
    ...flags,
    repo: undefined,
    only: [id],
    writeMode: 'worker_owned_writes',
    signal: ending.signal,
    onEvent,
  };
  const inGit = await withRunner((runner) => new Git(runner, { cwd: loop.root }).try('config', 'user.name'));
  const person = personName(inGit.stdout.trim());
  const report = await runLoop(loop, { ...options, takeover: { person, id, handOver } }, renderBrief);

  if (report.attempts > 0)
    printer.line(['', ...closingSummary(report, name, printer.paint, flags.stateFile)].join('\n'));
  const isTrouble = report.exit === EXIT.failed || report.exit === EXIT.usage;
  (isTrouble ? textPrinter({ json: true }) : printer).line(report.reason);
  const draft = new Draft(storeOf(loop), id);
  if ((isTrouble || report.exit > 128) && draft.isNewerThan(undefined))
    printer.line(`Your work is kept in ${relative('.', draft.path)}, and the same command carries on from it.`);
  if (flags.json) printJson(report);
  return report.exit;
}
