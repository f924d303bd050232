import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { LoopError, UsageError } from '../../sys/errors.ts';
import type { JsonObject } from '../../sys/text/json.ts';
import { isObject, parseJson } from '../../sys/text/json.ts';
import type { RunEvent } from './events.ts';
import { JOURNAL_VERSION, type JournalEntry } from './events.ts';
import { RunState } from './state.ts';

/** Undefined for a line that a crash or a full disk cut short: what it described never took effect. */
export function parseEntry(line: string): JournalEntry | undefined {
  try {
    const entry = parseJson(line);
    return isObject(entry) ? (entry as JournalEntry) : undefined;
  } catch {
    return undefined;
  }
}

/** The fields without which an entry cannot be folded. */
const REQUIRED: Partial<Record<RunEvent['type'], string[]>> = {
  run_started: ['run', 'write_mode'],
  run_resumed: ['run', 'write_mode'],
  listed: ['ids'],
  status: ['id', 'status'],
  round_started: ['round', 'targets'],
  attempt_started: ['attempt', 'id', 'number'],
  attempt_finished: ['attempt', 'id', 'outcome'],
  spent: ['attempt'],
  step: ['id', 'key', 'result'],
  steps_forgotten: ['id'],
  counted: ['targets', 'by_rule'],
  totals: ['targets'],
  carried_over: ['attempts', 'cost_usd', 'elapsed_ms'],
  queued: ['ids', 'base', 'commit'],
  retried: ['id'],
  timed: ['task', 'ms'],
  landing: ['commit', 'targets'],
  verdict: ['id', 'attempt_key', 'outcome'],
  control: ['activity'],
  notice: ['text'],
  run_finished: ['exit', 'reason'],
  run_suspended: ['exit', 'reason'],
};

function missingField(entry: JournalEntry): string | undefined {
  const isMissing = (name: string): boolean => (entry as unknown as JsonObject)[name] == null;
  return ['type', 'at'].find(isMissing) ?? REQUIRED[entry.type]?.find(isMissing);
}

/** Like `parseEntry`, but it throws for an entry that cannot be folded. */
export function checkedEntry(line: string, path: string, lineNumber: number): JournalEntry | undefined {
  const entry = parseEntry(line);
  if (!entry) return undefined;
  if ('version' in entry && entry.version > JOURNAL_VERSION) {
    throw new UsageError(`${path} was written by a newer create-loop. Upgrade to read it.`);
  }
  const missing = missingField(entry);
  if (missing) {
    throw new LoopError(
      `${path}: line ${lineNumber} has no "${missing}".\n  Mend or delete that line, or delete the run's folder. The ledger keeps every verdict.`,
    );
  }
  return entry;
}

/** Folds a journal, which may be of a run that is still going. `visit` sees each entry after the state has. */
export async function replayJournal(
  path: string,
  visit?: (entry: JournalEntry, state: RunState) => void,
): Promise<RunState> {
  const state = new RunState();
  let lineNumber = 0;
  for await (const line of createInterface({ input: createReadStream(path), crlfDelay: Number.POSITIVE_INFINITY })) {
    const entry = checkedEntry(line, path, ++lineNumber);
    if (!entry) continue;
    state.apply(entry);
    visit?.(entry, state);
  }
  return state;
}
