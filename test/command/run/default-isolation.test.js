import { expect, test } from 'vitest';
import { FIX, todoLoop } from '../../support/loops.js';
import { until } from '../../support/project.js';
import { committedLoop } from '../../support/repository.js';

const REMOVE = 'rm "$LOOP_TARGET_ID"';
const FILES = { version: 2, target_discovery_command: 'find todo -name "[a-z]"' };

const loopWithout = (ids, runtime, fields, files) =>
  committedLoop(ids, { isolation: undefined, guards: [], ...runtime }, { fields, files });

test('targets that are tracked files get checkouts, with the dependencies, and the answer is kept', async () => {
  const worker = `git reset -q --hard; test -f node_modules/dep && ${REMOVE}`;
  const project = await loopWithout(['a'], { worker }, FILES, { '.gitignore': 'node_modules', 'node_modules/dep': '' });
  const said = 'isolation: worktree, since its first targets named tracked files, such as todo/a';
  expect(await project.run()).toMatchObject({ exitCode: 0, stderr: expect.stringContaining(said) });
  expect(await project.subjects()).toEqual(['todo: fix todo/a']);
  expect((await project.run()).stderr).toContain(said);
});

test('with such targets, a worker never reaches uncommitted work', async () => {
  const project = await loopWithout(['a'], { worker: `git reset -q --hard; ${REMOVE}` }, FILES, { notes: 'old' });
  project.write('notes', 'edited');
  await project.run();
  expect(project.read('notes')).toBe('edited');
});

test('other targets are worked on in place, even once they name tracked files', async () => {
  const project = await loopWithout(['a'], { worker: FIX }, { version: 2 });
  expect((await project.run()).stderr).toContain('isolation: none, since its first targets named no tracked file');
  await project.sh('touch todo/b b && git add -A && git commit -qm more');
  expect([(await project.run()).exitCode, await project.subjects()]).toEqual([0, ['more']]);
});

test('an empty list decides nothing, so a watching run decides when targets come', async () => {
  const project = await loopWithout([], { worker: REMOVE, interval: '100ms' }, FILES);
  const running = project.run(['--watch']);
  await until(() => project.exists('.loop/todo/history.jsonl'));
  await project.sh('git update-index --add --cacheinfo "100644,$(git hash-object -w /dev/null),todo/a"');
  await project.sh('git commit -qm more && git checkout -q todo/a');
  await until(async () => (await project.subjects()).includes('todo: fix todo/a'));
  await project.cli(['stop']);
  await running;
});

test('a format means checkouts in a repository, and the summary says which and why', async () => {
  const project = todoLoop([]);
  const answers = { target_discovery_command: { run: 'true', format: 'gnu' }, target_identity_key: 'file' };
  expect((await project.generate(answers)).stdout).toContain('isolation: none, since the project is not in a git');
  await project.sh('git init -q');
  expect((await project.generate(answers)).stdout).toContain('isolation: worktree, since discovery has a format');
  expect((await project.generate()).stdout).toContain('isolation: worktree if the first targets name tracked files');
});

test('a decision does not put the doc out of date', async () => {
  const project = todoLoop(['a']);
  await project.sh('git init -q');
  await project.generate({ ...FILES, runtime: { worker: REMOVE, guards: [] } });
  await project.sh('git add -A && git commit -qm start');
  expect((await project.run()).exitCode).toBe(0);
  expect((await project.cli(['render', '--check'])).exitCode).toBe(0);
});
