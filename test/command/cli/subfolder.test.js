import { chownSync, mkdirSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { findStore, loadLoop } from '../../../dist/index.js';
import { FIX, todoLoop } from '../../support/loops.js';
import { ANSWERS, createProject } from '../../support/project.js';

/** The `todo` loop, with `below` to run the command in `src/deep`. */
function nested() {
  const project = todoLoop(['a'], { worker: FIX });
  project.write('src/deep/file', '');
  const cwd = project.path('src/deep');
  return { ...project, cwd, below: (args, options) => project.cli(args, { cwd, ...options }) };
}

const specOf = (loop_slug) => JSON.stringify({ version: 1, root: '..', ...ANSWERS, loop_slug });

test('a loop is run, inspected and completed from a subfolder, and works in its own root', async () => {
  const project = nested();
  expect((await project.below(['render'])).stdout).toContain('Wrote ../../loops/todo.md');
  expect((await project.below(['run'])).exitCode).toBe(0);
  expect(project.exists('todo/a')).toBe(false);
  expect(project.exists('src/deep/.loop')).toBe(false);
  expect((await project.below(['status'])).stdout).toMatch(/^todo: idle.*exit 0/);
  expect((await project.below(['report', 'todo', '--json'])).stdout).toContain('"resolved"');
  expect((await project.below(['__complete', '--', 'run', ''])).stdout).toBe('todo');
  expect((await project.below(['__complete', '--', 'reset', 'todo', ''])).stdout).toBe('a');
  expect((await project.cli(['status'], { cwd: project.path('loops') })).stdout).toMatch(/^todo: idle/);
});

test('an unknown name is answered with the folder that was searched', async () => {
  const result = await nested().below(['run', 'tood']);
  expect(result.exitCode).toBe(2);
  expect(result.stderr).toContain('The loops in ../../loops/ are: todo.');
});

test.each([
  ['the nearest loops/ is used', { 'src/loops/near.loop.yaml': specOf('near') }, /^near: idle/],
  ['a loops/ above that has no spec is passed over', { 'src/loops/for.js': '' }, /^todo: idle/],
  ["the folder's own loops/ is always used", { 'src/deep/loops/notes.md': '' }, /no loop in loops\//],
  ['the search ends at the top of a repository', { 'src/.git/HEAD': '' }, /no loop in loops\//],
  ['the search ends at the top of a worktree', { 'src/.git': 'gitdir: elsewhere' }, /no loop in loops\//],
  ['the top of a repository is searched', { '.git/HEAD': '' }, /^todo: idle/],
])('%s', async (_name, files, expected) => {
  const project = nested();
  for (const [name, content] of Object.entries(files)) project.write(name, content);
  expect((await project.below(['status'])).all).toMatch(expected);
});

test.runIf(process.getuid() === 0)("another user's loops/ is not picked up from below", async () => {
  const project = nested();
  chownSync(project.path('loops'), 12345, 12345);
  expect((await project.below(['run'])).stderr).toContain('There is no loop');
  expect(project.exists('todo/a')).toBe(true);
});

test('a repeat is found from below, and comes before a loop that is further up', async () => {
  const project = nested();
  await project.cli(['repeat', '1', 'hello', '--worker', 'true'], { cwd: project.path('src'), reject: true });
  expect((await project.below(['status'])).stdout).toMatch(/^repeat: idle/);
  expect((await project.below(['status', 'todo'])).stdout).toMatch(/^todo: idle/);
});

test("a loop generated in a subfolder joins the project's loops/, and runs in that subfolder", async () => {
  const project = nested();
  project.write('src/deep/todo/b', '');
  const input = JSON.stringify({ ...ANSWERS, loop_slug: 'deep', runtime: { worker: FIX } });
  expect((await project.below(['--answers', '-'], { input })).stdout).toContain('will run in this folder');
  expect(project.exists('src/deep/loops')).toBe(false);
  expect((await project.cli(['run', 'deep'])).exitCode).toBe(0);
  expect(['todo/a', 'src/deep/todo/b'].map(project.exists)).toEqual([true, false]);

  await project.below(['--answers', '-', '--out', 'loops'], { input });
  expect(project.exists('src/deep/loops/deep.loop.yaml')).toBe(true);
});

test('the library looks from the folder that it is given', async () => {
  const [one, other] = [nested(), createProject({ 'loops/other.loop.yaml': specOf('other') })];
  symlinkSync(one.cwd, other.path('link'));
  expect(loadLoop(undefined, { cwd: one.cwd }).root).toBe(one.dir);
  expect(loadLoop('todo', { cwd: other.path('link') }).root).toBe(one.dir);
  expect(loadLoop('loops/other.loop.yaml', { cwd: other.dir }).root).toBe(other.dir);
  expect(await findStore('todo', { cwd: one.cwd })).toMatchObject({ root: one.dir, name: 'todo' });

  mkdirSync(other.path('.loop/chat'), { recursive: true });
  expect(await findStore('chat', { cwd: other.dir })).toMatchObject({ root: other.dir, name: 'chat' });
  expect(() => loadLoop('todo', { cwd: one.path('missing') })).toThrow(/missing is not a folder/);
});
