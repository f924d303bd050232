import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { DESK_PREFIX, RESULT_FILE } from '../exec/attempt-files.ts';
import type { AttemptResult } from '../exec/attempt-result.ts';
import { readReceipt } from '../exec/receipt.ts';
import { withResultFile } from '../exec/result-file.ts';
import { resultFromExit } from '../exec/symptom.ts';
import { keepWorkspaceAfterCrash } from '../exec/workspace.ts';
import { namesIn } from '../files/read.ts';
import { appendToLog, readLogTail } from '../journal/attempt-log.ts';
import type { Journal } from '../journal/writer.ts';
import { allEnded } from '../steps/result.ts';
import { count } from '../text/phrases.ts';
import type { Worker } from '../workers/worker.ts';
import type { Lock } from './control/lock.ts';
import { explanationIn, park, setStatus, unjudgedAttempt } from './rounds/bookkeeping.ts';
import { applyHalt } from './rounds/round.ts';
import type { Run } from './rounds/run.ts';

/** How an attempt ended, if it ended by itself although its run died, leaving `workspaceFolder`. */
function resultFromReceipt(workspaceFolder: string, attemptKey: string, logPath: string): AttemptResult | undefined {
  for (const desk of namesIn(workspaceFolder).filter((name) => name.startsWith(DESK_PREFIX))) {
    const folder = join(workspaceFolder, desk);
    const receipt = readReceipt({ folder, label: attemptKey });
    if (!receipt) continue;
    if (receipt.unread) appendToLog(logPath, receipt.unread);
    return withResultFile(resultFromExit(receipt.exitCode, readLogTail(logPath, 1)), join(folder, RESULT_FILE));
  }
  return undefined;
}

/** Waits for the attempts that went on elsewhere while the run was dead. */
export async function rejoinAttempts(run: Run, worker: Worker): Promise<void> {
  const rejoin = worker.rejoin?.bind(worker);
  const attempts = [...run.journal.state.active.values()];
  if (!rejoin || attempts.length === 0) return;
  run.journal.inform(`rejoining ${count(attempts.length, 'attempt')}`);
  await allEnded(
    attempts.map(async ({ serial, id }) => {
      const { halt } = await run.performer.finish(serial, id, (connection) => rejoin(id, connection));
      if (halt) applyHalt(run, halt);
    }),
  );
}

/** Closes the attempts that were under way when the run died, and clears away what it left. */
export function recoverAttempts(journal: Journal, lock: Lock): void {
  const { state, store } = journal;
  keepWorkspaceAfterCrash();
  for (const { serial, id } of [...state.active.values()]) {
    const log = join(store.root, store.logPath(journal.id, serial));
    const receipts = lock.dead.map(({ workspace }) =>
      resultFromReceipt(workspace.folder, journal.attemptKey(serial), log),
    );
    const work = receipts.find(Boolean) ?? { outcome: 'interrupted' };
    journal.emit({ type: 'attempt_finished', attempt: serial, id, ...work, ...(existsSync(log) && { logged: true }) });
  }
  lock.removeStale();
}

/** Journals the verdicts that had reached only the ledger when the run died. */
export function recoverVerdicts({ journal, ledger }: Run): void {
  for (const { serial, id, work } of [...journal.state.unjudged.values()]) {
    const key = journal.attemptKey(serial);
    const { judgedAttempt, resolved, blocked, unjudged, failures } = ledger.standings.of(id);
    if (judgedAttempt !== key) continue;
    const row = [resolved, blocked, unjudged, failures.at(-1)].find((candidate) => candidate?.attempt === key);
    journal.emit({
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
  for (const id of [...run.journal.state.unjudged.keys()]) {
    const attempt = unjudgedAttempt(run, id);
    if (!attempt) continue;
    park(run, { id, record: attempt.record }, attempt);
    setStatus(run, id, 'waiting', { reason: 'The next run gives its attempt a verdict.' });
  }
  run.ledger.flush();
}
