import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { DESK_PREFIX, RESULT_FILE } from '../exec/attempt-files.ts';
import type { Work } from '../exec/attempt-result.ts';
import { readReceipt } from '../exec/receipt.ts';
import { withResultFile } from '../exec/result-file.ts';
import { workFromExit } from '../exec/symptom.ts';
import { keepWorkspaceAfterCrash } from '../exec/workspace.ts';
import { namesIn } from '../files/read.ts';
import { appendToLog, readLogTail } from '../journal/attempt-log.ts';
import type { Recorder } from '../journal/writer.ts';
import { allEnded } from '../steps/result.ts';
import { count } from '../text/phrases.ts';
import type { Worker } from '../workers/worker.ts';
import type { Lock } from './control/lock.ts';
import { explanationIn, park, setStatus, unjudgedAttempt } from './rounds/bookkeeping.ts';
import { obey } from './rounds/round.ts';
import type { Run } from './rounds/run.ts';

/** How an attempt ended, if it ended by itself although its run died, leaving `workspaceFolder`. */
function workFromReceipt(workspaceFolder: string, attemptKey: string, logPath: string): Work | undefined {
  for (const desk of namesIn(workspaceFolder).filter((name) => name.startsWith(DESK_PREFIX))) {
    const folder = join(workspaceFolder, desk);
    const receipt = readReceipt({ folder, label: attemptKey });
    if (!receipt) continue;
    if (receipt.unread) appendToLog(logPath, receipt.unread);
    return withResultFile(workFromExit(receipt.exitCode, readLogTail(logPath, 1)), join(folder, RESULT_FILE));
  }
  return undefined;
}

/** Waits for the attempts that went on elsewhere while the run was dead. */
export async function rejoinAttempts(run: Run, worker: Worker): Promise<void> {
  const rejoin = worker.rejoin?.bind(worker);
  const attempts = [...run.recorder.state.active.values()];
  if (!rejoin || attempts.length === 0) return;
  run.recorder.inform(`rejoining ${count(attempts.length, 'attempt')}`);
  await allEnded(
    attempts.map(async ({ serial, id }) => {
      const { halt } = await run.performer.seeThrough(serial, id, (connection) => rejoin(id, connection));
      if (halt) obey(run, halt);
    }),
  );
}

/** Closes the attempts that were under way when the run died, and clears away what it left. */
export function recoverAttempts(recorder: Recorder, lock: Lock): void {
  const { state, store } = recorder;
  keepWorkspaceAfterCrash();
  for (const { serial, id } of [...state.active.values()]) {
    const log = join(store.root, store.logPath(recorder.id, serial));
    const receipts = lock.dead.map(({ workspace }) =>
      workFromReceipt(workspace.folder, recorder.attemptKey(serial), log),
    );
    const work = receipts.find(Boolean) ?? { outcome: 'interrupted' };
    recorder.emit({ type: 'attempt_finished', attempt: serial, id, ...work, ...(existsSync(log) && { logged: true }) });
  }
  lock.buryDead();
}

/** Journals the verdicts that had reached only the ledger when the run died. */
export function recoverVerdicts({ recorder, ledger }: Run): void {
  for (const { serial, id, work } of [...recorder.state.unjudged.values()]) {
    const key = recorder.attemptKey(serial);
    const { judgedAttempt, resolved, blocked, unjudged, failures } = ledger.standings.of(id);
    if (judgedAttempt !== key) continue;
    const row = [resolved, blocked, unjudged, failures.at(-1)].find((candidate) => candidate?.attempt === key);
    recorder.emit({
      type: 'verdict',
      id,
      attempt_key: key,
      outcome: row?.outcome ?? work.outcome,
      ...explanationIn(row),
    });
  }
}

/** Leaves the attempts that an ending run could not judge in the ledger, where the next run will find them. */
export function handOver(run: Run): void {
  for (const id of [...run.recorder.state.unjudged.keys()]) {
    const attempt = unjudgedAttempt(run, id);
    if (!attempt) continue;
    park(run, { id, record: attempt.record }, attempt);
    setStatus(run, id, 'waiting', { reason: 'The next run gives its attempt a verdict.' });
  }
  run.ledger.flush();
}
