import { statSync, utimesSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Lock } from '../../../src/state/lock.ts';
import { lockFilePath, STALE_MS } from '../../../src/state/lock-file.ts';
import { Store } from '../../../src/state/store.ts';
import { createProject, until } from '../../support/project.js';

test('a run in another container holds the lock for as long as it touches its file', async () => {
  const project = createProject();
  const store = new Store(project.dir, 'todo');
  const [own, theirs] = ['a', 'b']
    .map((digit) => digit.repeat(16))
    .map((token) => ({ token, folder: `${project.tmp}/create-loop-${token}` }));
  (await Lock.acquire(store, own)).release();
  const path = lockFilePath(store, theirs.token);
  writeFileSync(path, JSON.stringify({ pid: 7, birth: 'x', namespace: 'elsewhere', workspace: theirs, status: {} }));
  await expect(Lock.acquire(store, own)).rejects.toMatchObject({
    exitCode: 2,
    message: expect.stringContaining('in another container'),
  });

  const longAgo = new Date(Date.now() - STALE_MS);
  utimesSync(path, longAgo, longAgo);
  const lock = await Lock.acquire(store, own);
  expect(lock.dead).toMatchObject([{ pid: 7 }]);

  const ownPath = lockFilePath(store, own.token);
  utimesSync(ownPath, longAgo, longAgo);
  await until(() => Date.now() - statSync(ownPath).mtimeMs < STALE_MS);
  lock.release();
});
