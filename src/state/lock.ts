import { existsSync, rmSync } from 'node:fs';
import { utimes } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { UsageError } from '../sys/errors.ts';
import { publish } from '../sys/files/publish.ts';
import { removeTree } from '../sys/files/remove.ts';
import { pidNamespace, processStartTime } from '../sys/processes/process-table.ts';
import type { TempFolderId } from '../sys/processes/temp-folder.ts';
import { endChildrenOf } from '../sys/processes/temp-folder.ts';
import {
  isAlive,
  isElsewhere,
  type LiveStatus,
  type LockFile,
  lockFilePath,
  lockFiles,
  STALE_MS,
  TOUCH_MS,
} from './lock-file.ts';
import type { Store } from './store.ts';

const TRIES = 12;

function alreadyRunning(name: string, rival: LockFile): UsageError {
  const [where, ifDead] = isElsewhere(rival)
    ? ['in another container or on another machine', ` If it has died, its lock ends in ${STALE_MS / 1000} seconds.`]
    : [`as process ${rival.pid}`, ''];
  return new UsageError(
    `${name} is already running, ${where} since ${rival.since}.\n  Watch it with "create-loop status ${name}", or end it with "create-loop stop ${name}".${ifDead}`,
  );
}

/** Lets one run of a loop in at a time. */
export class Lock {
  /** Runs that died holding the lock. Their children have been ended by the time `acquire` returns. */
  dead: LockFile[] = [];
  readonly token: string;
  readonly #store: Store;
  readonly #self: LockFile;
  readonly #path: string;
  #published = '';
  #touching?: NodeJS.Timeout;

  private constructor(store: Store, { token, folder }: TempFolderId) {
    const birth = processStartTime(process.pid) ?? '';
    this.token = token;
    this.#store = store;
    this.#self = {
      pid: process.pid,
      birth,
      namespace: pidNamespace(),
      since: new Date().toISOString(),
      workspace: { token, folder },
    };
    this.#path = lockFilePath(store, token);
  }

  /**
   * Each contender announces itself and then looks for others, so two cannot both find themselves alone. Two that
   * start together both step back, for random times. Nothing is ever stolen, so a dead holder leaves no race.
   */
  static async acquire(store: Store, own: TempFolderId): Promise<Lock> {
    store.prepare();
    const lock = new Lock(store, own);
    for (let tries = 1; ; tries++) {
      lock.announce();
      const others = lockFiles(store).filter(({ workspace: temp }) => temp.token !== own.token);
      const rival = others.find((other) => isAlive(store, other));
      if (!rival) {
        lock.dead = others;
        // A file that has gone is put back by `announce`.
        const touch = (): void => void utimes(lock.#path, new Date(), new Date()).catch(() => {});
        lock.#touching = setInterval(touch, TOUCH_MS).unref();
        await Promise.all(others.map(({ workspace: temp }) => endChildrenOf(temp)));
        return lock;
      }
      lock.release();
      if (rival.status || tries === TRIES) throw alreadyRunning(store.name, rival);
      await sleep(10 + Math.random() * 60);
    }
  }

  /** Publishes the run's status, and puts the lock back if a worker has deleted it. */
  announce(status?: LiveStatus): void {
    const text = JSON.stringify({ ...this.#self, status });
    if (text !== this.#published || !existsSync(this.#path)) publish(this.#path, text);
    this.#published = text;
  }

  /** Removes what dead runs left, once all that it can tell has been journalled. */
  removeStale(): void {
    for (const { workspace: temp } of this.dead.splice(0)) {
      removeTree(temp.folder);
      rmSync(lockFilePath(this.#store, temp.token), { force: true });
    }
  }

  release(): void {
    clearInterval(this.#touching);
    rmSync(this.#path, { force: true });
  }
}
