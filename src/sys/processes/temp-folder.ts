import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readFileSync, realpathSync, statfsSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { LoopError, messageOf } from '../errors.ts';
import { unlessGone } from '../files/deletable.ts';
import { removeLargeTree } from '../files/remove.ts';
import { tagVariable, terminate } from './terminate.ts';

const KEEP_MARKER = 'keep-after-crash';
const LEFTOVERS = 'leftovers';
const MIN_FREE_BYTES = 1024 * 1024;

/** All that is needed to clean up after a workspace, even from another process. */
export interface TempFolderId {
  token: string;
  folder: string;
}

/**
 * The watcher holds a pipe from this process. If the pipe closes without a word, this process was killed, and the
 * watcher turns into the reaper. Until then it is only a sleeping shell.
 */
function startWatcher({ token, folder }: TempFolderId): Socket {
  const reaper = fileURLToPath(new URL('reaper.js', import.meta.url));
  const script = 'trap "" HUP INT TERM; read -r _ || exec "$@"';
  const watcher = spawn('/bin/sh', ['-c', script, 'create-loop-watcher', process.execPath, reaper, token, folder], {
    cwd: '/',
    detached: true,
    env: { PATH: process.env.PATH },
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  watcher.unref();
  return (watcher.stdin as Socket).on('error', () => {}).unref();
}

/** What one run's commands share: a token to find their processes by, and a private temporary folder. */
export class TempFolder implements TempFolderId {
  readonly token = randomBytes(8).toString('hex');
  readonly folder: string;
  readonly #watcher: Socket;
  #named = 0;

  constructor() {
    try {
      this.folder = join(realpathSync(tmpdir()), `create-loop-${this.token}`);
      mkdirSync(this.folder, { mode: 0o700 });
    } catch (error) {
      throw new LoopError(
        `Cannot use the temporary folder: ${messageOf(error)}\n  Set TMPDIR to a folder that you may write to.`,
      );
    }
    this.#watcher = startWatcher(this);
  }

  /** A path in the folder that has not been used. The folder is made again if something has cleared it away. */
  newPath(prefix: string): string {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    return join(this.folder, `${prefix}${++this.#named}`);
  }

  newFolder(prefix: string): string {
    const path = this.newPath(prefix);
    mkdirSync(path);
    return path;
  }

  isFull(): boolean {
    const disk = unlessGone(() => statfsSync(this.folder));
    // Some file systems report no size, or no count of files.
    if (!disk?.blocks) return false;
    return disk.bavail * disk.bsize < MIN_FREE_BYTES || (disk.files > 0 && disk.ffree === 0);
  }

  /** Asks the reaper to leave the folder, because the next run will read it. */
  keepAfterCrash(): void {
    writeFileSync(join(this.folder, KEEP_MARKER), '');
  }

  /** Has these removed however this process ends, even if the folder is kept. */
  removeOnExit(...paths: string[]): void {
    appendFileSync(join(this.folder, LEFTOVERS), paths.map((path) => `${path}\0`).join(''));
  }

  async close(): Promise<void> {
    await endChildrenOf(this);
    await removeFiles(this);
    await new Promise((done) => this.#watcher.ref().end('\n', () => done(undefined)));
  }
}

/** Removes a workspace's files, once its processes have ended. */
export async function removeFiles({ folder }: TempFolderId, { afterCrash = false } = {}): Promise<void> {
  const list = join(folder, LEFTOVERS);
  // What follows the last NUL is empty, or a path cut short.
  const paths = existsSync(list) ? readFileSync(list, 'utf8').split('\0').slice(0, -1) : [];
  if (!(afterCrash && existsSync(join(folder, KEEP_MARKER)))) paths.push(folder);
  for (const path of paths) await removeLargeTree(path);
}

/** Ends whatever a workspace's process started, be that this process or a dead one. */
export function endChildrenOf({ token }: TempFolderId): Promise<void> {
  return terminate(`${tagVariable(token)}=`);
}
