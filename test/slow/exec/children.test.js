import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { listFromPs } from '../../../src/sys/processes/process-table.ts';
import { findFamily } from '../../../src/sys/processes/terminate.ts';
import { FIX, isRunning, todoLoop } from '../../support/loops.js';
import { until } from '../../support/project.js';
import { openTerminal } from '../../support/terminal.js';

// A grandchild, a child with no environment, and an orphan in a session of its own.
const FAMILY = `
  (sleep 300 & echo $! >>pids; wait) &
  env -i sleep 300 & echo $! >>pids
  node -e 'const c = require("child_process").spawn("sleep", ["300"], { detached: true, stdio: "ignore" }); c.unref(); console.log(c.pid)' >>pids
  wait`;

const familyStarted = (project) => until(() => project.lines('pids').length === 3);
const survivors = (project) => project.lines('pids').filter(isRunning);

test('a worker that reads stdin gets end of file', async () => {
  expect((await todoLoop(['a'], { worker: `cat && ${FIX}` }).run([], { input: 'not for the worker' })).exitCode).toBe(
    0,
  );
});

test('a time-out sends TERM, and then KILL to a worker that ignores it and to its child', async () => {
  const worker = `(trap '' TERM; exec sleep 300) & echo $! >pids; trap 'echo saving; echo TERM >got' TERM; while :; do wait; done`;
  const project = todoLoop(['a'], { worker, timeout: '1s' });
  const { targets } = await project.run(['--max-rounds', '1']);
  expect(targets.a.symptom).toBe('timeout');
  expect(project.lines('got')).toEqual(['TERM']);
  expect(survivors(project)).toEqual([]);
});

test('what a worker leaves running ends with its attempt', async () => {
  const worker = `if [ -e pids ]; then ps -o stat= -p "$(cat pids)" | grep -v Z >alive; else sleep 300 & echo $! >pids; fi; ${FIX}`;
  const project = todoLoop(['a', 'b'], { worker });
  await project.run();
  expect(project.read('alive')).toBe('');
});

test.each([
  ['SIGINT', 130],
  ['SIGTERM', 143],
  ['SIGHUP', 129],
])('%s ends the whole tree before the run exits %i', async (signal, code) => {
  const project = todoLoop(['a'], { worker: FAMILY });
  const run = project.cli(['run']);
  await familyStarted(project);
  run.kill(signal);
  expect((await run).exitCode).toBe(code);
  expect(survivors(project)).toEqual([]);
  expect(readdirSync(project.tmp)).toEqual([]);
  expect(project.ledger()).toEqual([]);
});

test('Ctrl-C on a terminal leaves nothing running', async () => {
  const project = todoLoop(['a'], { worker: FAMILY });
  const terminal = await openTerminal(project, ['run']);
  await familyStarted(project);
  await terminal.press('C-c');
  expect(await terminal.exitCode()).toBe(130);
  expect(survivors(project)).toEqual([]);
});

test.each([
  ['a worker', { worker: FAMILY }, {}],
  ['a discovery', { worker: FIX }, { target_discovery_command: FAMILY }],
])('kill -9 of the run ends the whole tree of %s', async (_, runtime, fields) => {
  const project = todoLoop(['a'], runtime, fields);
  const run = project.cli(['run']);
  await familyStarted(project);
  run.kill('SIGKILL');
  await until(() => survivors(project).length === 0);
  expect((await run).signal).toBe('SIGKILL');
});

test('the process table from ps, which macOS uses, finds the same family', async () => {
  const project = todoLoop(['a'], { worker: FAMILY });
  const run = project.cli(['run']);
  await familyStarted(project);
  const token = readdirSync(project.tmp)[0].replace('create-loop-', '');
  const found = findFamily(listFromPs(), `CREATE_LOOP_${token}=`, new Set()).map(({ pid }) => String(pid));
  run.kill();
  await run;
  expect(found).toEqual(expect.arrayContaining(project.lines('pids')));
  expect(found).not.toContain(String(run.pid));
});

test('each command gets a fresh bash, so $SECONDS starts at 0', async () => {
  const project = todoLoop(['a', 'b'], {
    worker: `echo $SECONDS >>seconds; [ $LOOP_TARGET_ID = b ] || sleep 2; ${FIX}`,
  });
  await project.run();
  // It counts the clock's whole seconds, and one may tick over at once.
  expect(project.lines('seconds')).toEqual([expect.stringMatching(/^[01]$/), expect.stringMatching(/^[01]$/)]);
});
