import { setTimeout as sleep } from 'node:timers/promises';
import { listProcesses, type ProcessEntry } from './process-table.ts';

export const GRACE_MS = 5000;
const POLL_MS = 10;

/** The variable that marks every process of one run. Its value names the command. */
export const tagVariable = (token: string): string => `CREATE_LOOP_${token}`;

let nextTable: Promise<ProcessEntry[]> | undefined;

/** A hundred attempts that time out together share one reading of the process table. */
function freshTable(): Promise<ProcessEntry[]> {
  nextTable ??= sleep(POLL_MS).then(() => {
    nextTable = undefined;
    return listProcesses();
  });
  return nextTable;
}

/**
 * The processes that carry `tag`, and their relatives, parents first. The tag finds a child that called setsid;
 * the session and the parent find one that cleared its environment. `sessions` remembers between calls.
 */
export function findFamily(table: ProcessEntry[], tag: string, sessions: Set<number>): ProcessEntry[] {
  const family = new Map<number, ProcessEntry>();
  for (let before = -1; family.size > before; ) {
    before = family.size;
    for (const entry of table) {
      if (family.has(entry.pid)) continue;
      if (sessions.has(entry.session) || family.has(entry.parent) || entry.environment.includes(tag)) {
        family.set(entry.pid, entry);
        sessions.add(entry.session);
      }
    }
  }
  return [...family.values()].sort((a, b) => Number(family.has(a.parent)) - Number(family.has(b.parent)));
}

/** Returns whether the group still has a process. */
export function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}

/** Ends every process that carries `tag` or descends from one: TERM, then KILL after five seconds. */
export async function terminate(tag: string, knownSessions: number[] = []): Promise<void> {
  const sessions = new Set(knownSessions);
  const warned = new Set<number>();
  const killAt = performance.now() + GRACE_MS;
  // A process stuck in the kernel outlasts even KILL, and must not hang the run.
  while (performance.now() < killAt + GRACE_MS) {
    const family = findFamily(await freshTable(), tag, sessions);
    if (family.length === 0) return;
    for (const group of new Set(family.map((entry) => entry.group))) {
      if (performance.now() >= killAt) {
        signalGroup(group, 'SIGKILL');
      } else if (!warned.has(group)) {
        warned.add(group);
        signalGroup(group, 'SIGTERM');
        signalGroup(group, 'SIGCONT');
      }
    }
  }
}
