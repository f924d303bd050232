import { realpathSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import * as library from '../../../dist/index.js';
import { FIX, isRunning, NOTE, todoLoop } from '../../support/loops.js';
import { ANSWERS, createProject, until } from '../../support/project.js';

const { findStore, loadLoop, replanLoop, runLoop, sendRequest, statusOf } = library;

/** Notes its process id, and waits for a file named `go`. */
const WAIT = 'echo $$ >>started; until [ -e go ]; do sleep 0.05; done';

const loopIn = (project) => loadLoop('todo', { cwd: project.dir });
const storeIn = (project) => findStore('todo', { cwd: project.dir });
const statuses = ({ targets }) => Object.fromEntries(targets.map(({ id, status }) => [id, status]));

/** Starts a run in this process, and returns once its first worker is waiting. */
async function start(project, loop = loopIn(project), options = {}) {
  const controller = new AbortController();
  const report = runLoop(loop, { ...options, signal: controller.signal });
  onTestFinished(() => {
    controller.abort();
    return report;
  });
  const pid = await until(() => project.lines('started')[0]);
  return {
    pid,
    abort() {
      controller.abort();
      return report;
    },
    finish() {
      project.write('go', '');
      return report;
    },
  };
}

function deepFreeze(value) {
  if (typeof value === 'object' && value !== null) Object.values(value).forEach(deepFreeze);
  return Object.freeze(value);
}

test('two loops run at once, each in its own folder', async () => {
  const worker = `${NOTE}; ${WAIT}; ${FIX}`;
  const projects = [todoLoop(['a', 'b'], { worker }), todoLoop(['c'], { worker })];
  const runs = await Promise.all(projects.map((project) => start(project)));
  const reports = await Promise.all(runs.map((run) => run.finish()));

  expect(reports.map(statuses)).toEqual([{ a: 'resolved', b: 'resolved' }, { c: 'resolved' }]);
  expect(projects.map((project) => project.lines('attempts'))).toEqual([['a', 'b'], ['c']]);
  expect(projects.map((project) => project.ledger().map(({ target }) => target))).toEqual([['a', 'b'], ['c']]);
});

test('aborting one run ends its worker and leaves the other run alone', async () => {
  const projects = [0, 1].map(() => todoLoop(['a'], { worker: `${WAIT}; ${FIX}` }));
  const [aborted, other] = await Promise.all(projects.map((project) => start(project)));
  expect((await aborted.abort()).exit).toBe(130);
  expect([isRunning(aborted.pid), isRunning(other.pid)]).toEqual([false, true]);

  await other.finish();
  expect(projects.map((project) => project.outcomes('a'))).toEqual([[], ['resolved']]);
});

test('twenty control requests sent at once all apply', async () => {
  const project = todoLoop(['a'], { worker: WAIT });
  await start(project);
  const store = await storeIn(project);
  await sendRequest(store, { action: 'set_budget', rounds: 5 });
  await Promise.all(Array.from({ length: 20 }, () => sendRequest(store, { action: 'shift_budget', rounds: 1 })));
  expect(statusOf(store).rounds_left).toBe(25);
});

test('a change to process.env reaches the next command', async () => {
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv('CHANGED', 'old');
  vi.stubEnv('REMOVED', 'set');
  const project = todoLoop(['a', 'b'], { worker: `echo "$CHANGED,$REMOVED,$ADDED" >>seen; ${WAIT}; ${FIX}` });
  const run = await start(project);
  vi.stubEnv('CHANGED', 'new');
  vi.stubEnv('REMOVED', undefined);
  vi.stubEnv('ADDED', 'set');
  await run.finish();
  expect(project.lines('seen')).toEqual(['old,set,', 'new,,set']);
});

test("a run and a replan leave the caller's loop and options unchanged", async () => {
  const project = todoLoop(['a', 'b'], { worker: `${WAIT}; ${FIX}` });
  const loop = deepFreeze(loopIn(project));
  const run = await start(project, loop, deepFreeze({ only: ['a', 'b'] }));
  project.configure({ worker: `${NOTE}; ${FIX}`, max_rounds: 7, timeout: '9m' });
  expect(await replanLoop(deepFreeze(loopIn(project)))).toContain('Replanned');

  expect(statuses(await run.finish())).toEqual({ a: 'resolved', b: 'resolved' });
  expect(project.lines('attempts')).toEqual(['b']);
});

test('every call works in a folder that is not the current one', async () => {
  const project = createProject({ 'todo/a': '', 'eslint.config.js': '' });
  const cwd = project.dir;
  const fitting = (folder) => library.listPresets(folder).flatMap(({ name, fits }) => (fits ? name : []));
  expect(fitting(cwd)).toContain('eslint');
  expect(fitting(project.home)).not.toContain('eslint');

  const runtime = { worker: 'false', max_rounds: 1, checks: [{ name: 'here', run: 'test -d todo' }] };
  library.writeLoopFiles(library.prepareLoop({ ...ANSWERS, runtime }, { cwd }));
  const loop = loadLoop(undefined, { cwd: project.path('todo') });
  expect(loop.root).toBe(realpathSync(cwd));
  await project.sh('git init -q && git add . && git commit -qm first && touch todo/b');
  expect((await library.checkChanges(loop)).checks).toMatchObject([{ name: 'here' }]);
  expect((await library.discover(loop.spec, { root: cwd })).targets).toHaveLength(2);
  expect((await library.inspectLoop(loop)).discovered).toBe(2);

  await project.sh('rm todo/b');
  const ledger = { cwd, stateFile: 'other.jsonl' };
  await runLoop(loop, ledger);
  library.resetTargets(loop, ['a'], ledger);
  library.waiveCheck(loop, 'a', 'here', { ...ledger, why: 'It is known.' });
  expect(project.lines('other.jsonl').map((line) => JSON.parse(line).outcome)).toEqual(['failed', 'reset', 'waived']);
  expect((await library.buildReport(await storeIn(project))).targets).toMatchObject([{ id: 'a' }]);

  await library.repeatPrompt({ times: 1, prompt: 'Hello', worker: 'cat >heard', cwd });
  expect(project.read('heard')).toContain('Hello');
});
