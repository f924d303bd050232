import { statSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn, readJsonFile } from '../sys/files/read.ts';
import { pidNamespace, processStartTime } from '../sys/processes/process-table.ts';
import type { TempFolderId } from '../sys/processes/temp-folder.ts';
import type { Doing, RunActivity } from './journal/events.ts';
import type { Store } from './store.ts';

/** A run touches its lock file this often, for those who cannot see its process. */
export const TOUCH_MS = 1000;
export const STALE_MS = 30_000;

export interface LiveAttempt {
  /** Its serial number in the run. */
  attempt: number;
  ids: string[];
  /** From 1, for a loop with rungs. */
  rung?: number;
  step?: string;
  started_at: string;
}

export interface LiveStatus {
  run: string;
  state: RunActivity;
  round: number;
  rounds_left: number | null;
  active: string[];
  /** Absent if an older create-loop is running it. */
  attempts?: LiveAttempt[];
  doing?: Doing;
}

/** A run's file in `live/`. It is the lock, and it is all that `status` has to read. */
export interface LockFile {
  pid: number;
  /** When the process started. */
  birth: string;
  /** Where `pid` means something. */
  namespace?: string;
  since: string;
  /** The run's temporary folder. */
  workspace: TempFolderId;
  /** Absent until the run has the lock. */
  status?: LiveStatus;
}

export const lockFilePath = (store: Store, token: string): string => join(store.folder, 'live', `${token}.json`);

export function lockFiles(store: Store): LockFile[] {
  const folder = join(store.folder, 'live');
  return namesIn(folder).flatMap((name) => {
    const lockFile = name.endsWith('.json') ? readJsonFile<LockFile>(join(folder, name)) : undefined;
    // The next run will end processes by this token and delete this folder, so it must be one that a run made.
    const { token = '', folder: temp = '' } = lockFile?.workspace ?? {};
    return lockFile && /^[\da-f]{16}$/.test(token) && temp.endsWith(`/create-loop-${token}`) ? [lockFile] : [];
  });
}

export const isElsewhere = ({ namespace }: LockFile): boolean =>
  namespace !== undefined && namespace !== pidNamespace();

/**
 * A process that has died is known at once, and one that has taken its pid is not mistaken for it. One in another
 * container, or on another machine, is alive for as long as it touches its file.
 */
export function isAlive(store: Store, lockFile: LockFile): boolean {
  if (!isElsewhere(lockFile)) return processStartTime(lockFile.pid) === lockFile.birth;
  const stats = statSync(lockFilePath(store, lockFile.workspace.token), { throwIfNoEntry: false });
  return stats !== undefined && Date.now() - stats.mtimeMs < STALE_MS;
}

export function liveRun(store: Store): (LockFile & { status: LiveStatus }) | undefined {
  return lockFiles(store).find((each): each is Required<LockFile> => !!each.status && isAlive(store, each));
}
