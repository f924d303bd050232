import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ATTEMPT_FOLDER_PREFIX, RESULT_FILE } from '../../spec/commands/attempt-files.ts';
import type { AttemptResult } from '../../state/attempt-result.ts';
import { costing, isOffered } from '../../state/attempt-result.ts';
import { appendToLog, readLogTail } from '../../state/journal/attempt-log.ts';
import type { Journal } from '../../state/journal/writer.ts';
import type { Standings } from '../../state/ledger/standings.ts';
import type { Lock } from '../../state/lock.ts';
import { namesIn } from '../../sys/files/read.ts';
import { readReceipt } from '../../sys/processes/receipt.ts';
import type { Secrets } from '../../sys/text/secrets.ts';
import { withResultFile } from '../../work/result-file.ts';
import { resultFromExit } from '../../work/symptom.ts';
import { journalVerdict } from '../verdicts/apply.ts';

/** How an attempt ended, if it ended by itself although its run died, leaving `workspaceFolder`. */
function resultFromReceipt(
  tempFolder: string,
  attemptKey: string,
  logPath: string,
  secrets: Secrets,
): AttemptResult | undefined {
  for (const name of namesIn(tempFolder).filter((entry) => entry.startsWith(ATTEMPT_FOLDER_PREFIX))) {
    const folder = join(tempFolder, name);
    const receipt = readReceipt({ folder, label: attemptKey });
    if (!receipt) continue;
    if (receipt.unread) appendToLog(logPath, secrets.mask(receipt.unread));
    return withResultFile(
      resultFromExit({ exitCode: receipt.exitCode, timedOut: false }, readLogTail(logPath, 5)),
      join(folder, RESULT_FILE),
      secrets,
    );
  }
  return undefined;
}

/** Closes the attempts that were under way when the run died, and clears away what it left. */
export function recoverAttempts(journal: Journal, lock: Lock, secrets: Secrets, { lands = false } = {}): void {
  const { state, store } = journal;
  for (const { serial, id, targets, reservedUsd } of [...state.active.values()]) {
    // What its agent had spent by then is unknown.
    if (reservedUsd) journal.emit({ type: 'spent', attempt: serial, ...costing(reservedUsd) });
    const log = join(store.root, store.logPath(journal.id, serial));
    const receipts = lock.dead.map(({ workspace: temp }) =>
      resultFromReceipt(temp.folder, journal.attemptKey(serial), log, secrets),
    );
    const received = receipts.find(Boolean);
    // With landing, a worker's end is not the attempt's: its change had yet to be judged. Nor has any target of a batch failed alone.
    const isCutShort =
      !received || (lands && isOffered(received)) || (targets.length > 1 && received.outcome !== 'finished');
    const result: AttemptResult = isCutShort ? { outcome: 'interrupted' } : received;
    journal.emit({
      type: 'attempt_finished',
      attempt: serial,
      id,
      ...result,
      ...(existsSync(log) && { logged: true }),
    });
  }
  lock.removeStale();
}

/** Journals the verdicts that had reached only the ledger when the run died. */
export function recoverVerdicts(journal: Journal, standings: Standings): void {
  for (const { serial, id, result } of [...journal.state.unjudged.values()]) {
    const attempt = journal.attemptKey(serial);
    const { judgedAttempt, resolved, blocked, unjudged, lastTry } = standings.of(id);
    if (judgedAttempt !== attempt || unjudged?.outcome === 'started') continue;
    const row = [resolved, blocked, unjudged, lastTry].find((candidate) => candidate?.attempt === attempt);
    journalVerdict(
      journal,
      row ?? { target: id, outcome: standings.of(id).hasProgressed ? 'progressed' : result.outcome, attempt },
    );
  }
}
