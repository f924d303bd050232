import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { UsageError } from '../errors.ts';
import { isObject, parseJson } from '../text/json.ts';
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

/** Folds a journal, which may be of a run that is still going. `visit` sees each entry after the state has. */
export async function replayJournal(
  path: string,
  visit?: (entry: JournalEntry, state: RunState) => void,
): Promise<RunState> {
  const state = new RunState();
  for await (const line of createInterface({ input: createReadStream(path), crlfDelay: Number.POSITIVE_INFINITY })) {
    const entry = parseEntry(line);
    if (!entry) continue;
    if ('version' in entry && entry.version > JOURNAL_VERSION) {
      throw new UsageError(`${path} was written by a newer create-loop. Upgrade to read it.`);
    }
    state.apply(entry);
    visit?.(entry, state);
  }
  return state;
}
