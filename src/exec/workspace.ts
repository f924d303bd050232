import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { tagVariable, terminate } from './terminate.ts';

const KEEP_MARKER = 'keep-after-crash';
const LEFTOVERS = 'leftovers';

/** What this process's children share: a tag to find them by, and a private temporary folder. */
export interface Workspace {
  token: string;
  folder: string;
}

let current: (Workspace & { watcher: Socket }) | undefined;

/**
 * The watcher holds a pipe from this process. If the pipe closes without a word, this process was killed, and the
 * watcher turns into the reaper. Until then it is only a sleeping shell.
 */
function startWatcher({ token, folder }: Workspace): Socket {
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

export function workspace(): Workspace {
  if (!current) {
    const token = randomBytes(8).toString('hex');
    const folder = join(realpathSync(tmpdir()), `create-loop-${token}`);
    mkdirSync(folder, { mode: 0o700 });
    current = { token, folder, watcher: startWatcher({ token, folder }) };
  }
  return current;
}

/** Asks the reaper to leave the folder, because the next run will read it. */
export function keepWorkspaceAfterCrash(): void {
  writeFileSync(join(workspace().folder, KEEP_MARKER), '');
}

/** Has these removed however this process ends, and wherever they are. */
export function removeOnExit(...paths: string[]): void {
  appendFileSync(join(workspace().folder, LEFTOVERS), paths.map((path) => `${path}\0`).join(''));
}

/** Removes a workspace's files, once its processes have ended. */
export function removeFiles({ folder }: Workspace, { afterCrash = false } = {}): void {
  const list = join(folder, LEFTOVERS);
  // What follows the last NUL is empty, or a path cut short.
  const paths = existsSync(list) ? readFileSync(list, 'utf8').split('\0').slice(0, -1) : [];
  if (!(afterCrash && existsSync(join(folder, KEEP_MARKER)))) paths.push(folder);
  for (const path of paths) rmSync(path, { recursive: true, force: true });
}

/** Ends whatever a workspace's process started, be that this process or a dead one. */
export function endChildrenOf({ token }: Workspace): Promise<void> {
  return terminate(`${tagVariable(token)}=`);
}

export async function closeWorkspace(): Promise<void> {
  const closing = current;
  if (!closing) return;
  current = undefined;
  await endChildrenOf(closing);
  removeFiles(closing);
  await new Promise((done) => closing.watcher.ref().end('\n', () => done(undefined)));
}
