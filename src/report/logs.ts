import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { JournalEntry } from '../state/journal/events.ts';
import { parseEntry, replayJournal } from '../state/journal/replay.ts';
import { RunState } from '../state/journal/state.ts';
import { liveRun } from '../state/lock-file.ts';
import type { Store } from '../state/store.ts';
import { UsageError } from '../sys/errors.ts';
import { lineFollower } from '../sys/files/follow.ts';
import { oneLine, printable } from '../sys/text/phrases.ts';
import { eventLine, timestamp } from './event-lines.ts';

const POLL_MS = 100;

/** The run to show: the newest, or for a target the newest that attempted it or still may. */
async function chooseRun(store: Store, id: string | undefined, follow: boolean): Promise<string> {
  const live = follow ? liveRun(store)?.status.run : undefined;
  for (const run of store.runs().reverse()) {
    if (id === undefined || run === live) return run;
    if ((await replayJournal(store.journalPath(run))).targets.get(id)?.attempts) return run;
  }
  throw new UsageError(
    id === undefined
      ? `${store.name} has not run yet. Start it with "create-loop run ${store.name}".`
      : `No kept run of ${store.name} made an attempt on "${oneLine(id)}". Leave the id out to see the whole last run.`,
  );
}

/** A batch's start and end name its first target, and belong to each of the others too. */
function asSeenBy(id: string | undefined, entry: JournalEntry, { active }: RunState): JournalEntry {
  if (id === undefined || (entry.type !== 'attempt_started' && entry.type !== 'attempt_finished')) return entry;
  const batch = entry.type === 'attempt_started' ? entry.others : active.get(entry.attempt)?.targets;
  return batch?.some((target) => target.id === id) ? { ...entry, id } : entry;
}

/** A run's events with its attempts' output between them. With `follow`, until the run ends. */
export async function* logLines(
  store: Store,
  { id, follow = false }: { id?: string; follow?: boolean },
): AsyncGenerator<string> {
  yield* linesOfRun(store, await chooseRun(store, id, follow), id, follow);
}

async function* linesOfRun(store: Store, run: string, id: string | undefined, follow: boolean): AsyncGenerator<string> {
  const journal = lineFollower(store.journalPath(run));
  const state = new RunState();
  const logs = new Map<string, ReturnType<typeof lineFollower>>();

  const isLive = (): boolean => liveRun(store)?.status.run === run;
  // Looks twice, since the lock file is briefly missing when a worker deletes the state folder.
  const isGoing = async (): Promise<boolean> => isLive() || sleep(3 * POLL_MS).then(isLive);

  function* outputOf(target: string, toEnd: boolean): Generator<string> {
    const prefix = id === undefined ? `${oneLine(target, 40)} | ` : '';
    for (const line of logs.get(target)?.(toEnd) ?? []) yield prefix + printable(line).trimEnd();
  }

  for (let isLastLook = false; !isLastLook; await sleep(isLastLook ? 0 : POLL_MS)) {
    isLastLook = !follow || !(await isGoing());
    for (const line of journal()) {
      const parsed = parseEntry(line);
      if (!parsed) continue;
      const entry = asSeenBy(id, parsed, state);
      state.apply(parsed);
      if (follow && parsed.type === 'run_finished' && parsed.continued_in)
        return yield* linesOfRun(store, parsed.continued_in, id, follow);
      if (id !== undefined && !('id' in entry && entry.id === id)) continue;
      if (entry.type === 'attempt_started')
        logs.set(entry.id, lineFollower(join(store.root, store.logPath(run, entry.attempt))));
      if (entry.type === 'attempt_finished' || entry.type === 'verdict') yield* outputOf(entry.id, true);
      if (entry.type === 'verdict') logs.delete(entry.id);
      const text = entry.type === 'notice' ? oneLine(entry.text) : eventLine(entry, state);
      if (text) yield `${timestamp(entry.at)} ${text}`;
    }
    for (const attempt of state.active.values()) yield* outputOf(id ?? attempt.id, isLastLook);
  }
}
