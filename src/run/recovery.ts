import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readReceipt } from '../shell/receipt.ts';
import { DESK_PREFIX, RESULT_FILE } from '../workers/desk.ts';
import { withResultFile } from '../workers/result-file.ts';
import { workFromExit } from '../workers/symptom.ts';
import type { Work } from '../workers/worker.ts';
import type { Presence } from './control/presence.ts';
import { appendToLog, readLogTail } from './record/attempt-log.ts';
import { replayJournal } from './record/journal.ts';
import type { RunState } from './record/state.ts';
import { namesIn, type Store } from './record/store.ts';
import { explanationIn, park, setStatus, unjudgedAttempt } from './rounds/bookkeeping.ts';
import type { Run } from './rounds/run.ts';

/** The run that a crash or a signal left half done on this ledger, if there is one. */
export async function findUnfinished(
  store: Store,
  stateFile: string,
): Promise<{ id: string; state: RunState } | undefined> {
  for (const id of store.runs().reverse()) {
    if (store.outcome(id)) continue;
    const state = await replayJournal(store.journalPath(id));
    const { opening, ending } = state;
    if (opening?.write_mode === 'worker_owned_writes' && opening.state_file === stateFile && !ending?.isFinal)
      return { id, state };
  }
  return undefined;
}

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

/** Brings a crashed run's journal up to date with what happened around its death. */
export function recover({ recorder, ledger, loop }: Run, dead: Presence[]): void {
  const { state, store } = recorder;
  for (const { serial, id } of [...state.active.values()]) {
    const log = join(loop.root, store.logPath(recorder.id, serial));
    const receipts = dead.map(({ workspace }) => workFromReceipt(workspace.folder, recorder.attemptKey(serial), log));
    const work = receipts.find(Boolean) ?? { outcome: 'interrupted' };
    recorder.emit({ type: 'attempt_finished', attempt: serial, id, ...work, ...(existsSync(log) && { logged: true }) });
  }
  for (const { serial, id, work } of [...state.unjudged.values()]) {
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
