import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { FIX, NOTE, todoLoop } from '../../support/loops.js';
import { until } from '../../support/project.js';
import { openTerminal } from '../../support/terminal.js';

const GATE = 'until [ -e "go-$LOOP_TARGET_ID" ]; do sleep 0.05; done';

async function started(ids, { finish = FIX, args = [] } = {}) {
  const project = todoLoop(ids, { worker: `${NOTE}; echo "busy with $LOOP_TARGET_ID"; ${GATE}; ${finish}` });
  const run = project.run(args);
  const status = async () => JSON.parse((await project.cli(['status', '--json'])).stdout);
  await until(async () => (await status()).active.length > 0);
  return { project, run, status };
}

test('pause lets the attempt under way finish and starts no other until resume', async () => {
  const { project, run, status } = await started(['a', 'b']);
  expect(await status()).toMatchObject({ loop: 'todo', state: 'running', round: 1, rounds_left: 9, active: ['a'] });
  await project.cli(['pause']);
  await project.sh('touch go-a go-b');
  await until(async () => (await status()).active.length === 0);
  await sleep(200);
  expect([(await status()).state, project.lines('attempts')]).toEqual(['paused', ['a']]);
  await project.cli(['resume', 'todo']);
  expect((await run).exitCode).toBe(0);
  expect(await status()).toMatchObject({ state: 'idle', active: [], last_run: { exit: 0 } });
});

test('stop waits for the attempt under way and judges it', async () => {
  const { project, run, status } = await started(['a', 'b']);
  await project.cli(['stop']);
  expect((await status()).state).toBe('stopping');
  project.write('go-a', '');
  const { exitCode, targets } = await run;
  expect([exitCode, targets.a.status, targets.b.attempts]).toEqual([4, 'resolved', 0]);
});

test('stop --now interrupts it, uncharged', async () => {
  const { project, run } = await started(['a']);
  expect((await project.cli(['stop', '--now'])).exitCode).toBe(0);
  expect([(await run).exitCode, project.outcomes('a')]).toEqual([4, ['interrupted']]);
});

test('stop --now ends a discovery that hangs', async () => {
  const project = todoLoop([], { worker: FIX }, { target_discovery_command: 'touch looking; sleep 300' });
  const run = project.run();
  await until(() => project.exists('looking'));
  await project.cli(['stop', '--now']);
  expect((await run).exitCode).toBe(4);
});

test('budget sets and shifts the rounds left; it and resume cancel a stop', async () => {
  const { project, run, status } = await started(['a'], { finish: 'echo "error $LOOP_ROUND"; false' });
  for (const [command, rounds_left] of [
    ['resume', 9],
    ['budget todo 2', 2],
    ['budget todo +3', 5],
    ['budget todo -4', 1],
  ]) {
    await project.cli(['stop']);
    await project.cli(command.split(' '));
    expect(await status()).toMatchObject({ state: 'running', rounds_left });
  }
  project.write('go-a', '');
  expect((await run).report).toMatchObject({ exit: 4, rounds: 2 });
});

test('an ambiguous or impossible request is refused, and a second run names the first', async () => {
  const { project, run, status } = await started(['a'], { args: ['--max-rounds', 'unbounded'] });
  const { pid } = await status();
  project.writeSpec({ loop_slug: 'other' });
  for (const [command, message] of [
    ['budget 5', 'Name the'],
    ['budget todo', 'Give N'],
    ['budget todo 1.5', 'Give N'],
    ['budget todo 3+', 'Give N'],
    ['budget todo +1', 'unbounded'],
    ['stop', 'Name the loop'],
    ['stop todo now', 'too many arguments'],
    ['pause other', 'not running'],
    ['run todo', `already running, as process ${pid}`],
  ]) {
    const { exitCode, stderr } = await project.cli(command.split(' '));
    expect([command, exitCode, stderr]).toEqual([command, 2, expect.stringContaining(message)]);
  }
  project.write('go-a', '');
  expect((await run).exitCode).toBe(0);
});

test('of five runs started together, one gets in', async () => {
  const project = todoLoop(['a'], { worker: `${NOTE}; ${GATE}; ${FIX}` });
  const exits = [];
  const runs = Array.from({ length: 5 }, () => project.run().then(({ exitCode }) => exits.push(exitCode)));
  await until(() => exits.length === 4);
  project.write('go-a', '');
  await Promise.all(runs);
  expect([exits, project.lines('attempts')]).toEqual([[2, 2, 2, 2, 0], ['a']]);
});

test('the lock and the controls outlive a deleted state folder', async () => {
  const { project, run, status } = await started(['a']);
  await project.sh('mv .loop elsewhere');
  await until(async () => (await status()).state === 'running');
  expect((await project.run()).exitCode).toBe(2);
  await project.cli(['stop', '--now']);
  expect((await run).exitCode).toBe(4);
});

test('logs --follow prints output as it comes and ends with the run', async () => {
  const { project, run } = await started(['a', 'b'], { finish: `${FIX}; printf '\\033[31mdone'` });
  const follower = project.cli(['logs', 'todo', '--follow']);
  let seen = '';
  follower.stdout.on('data', (chunk) => (seen += chunk));
  await until(() => seen.includes('a | busy with a'));
  await project.sh('touch go-a go-b');
  await run;
  expect((await follower).stdout).toMatch(/a \| done\n.*b \| busy with b\n.*b: resolved/s);

  await project.run();
  const { stdout } = await project.cli(['logs', 'todo', 'b']);
  expect(stdout.replace(/^\S+Z /gm, '')).toBe('b: attempt 1 started\nbusy with b\ndone\nb: worker ended\nb: resolved');
  expect((await project.cli(['logs', 'todo', 'c'])).exitCode).toBe(2);
});

test.each([
  [{}, true],
  [{ NO_COLOR: '1' }, false],
])('the panel fits a narrow terminal; with %j, colour is %s', async (env, hasColour) => {
  const worker = `echo "界 output of $LOOP_TARGET_ID $(seq -s ' ' 50)"; ${GATE}; ${FIX}`;
  const project = todoLoop(['a', 'b', 'c'], { worker, parallel: 2 });
  project.write('go-a', '');
  const terminal = await openTerminal(project, ['run'], { columns: 40, env });
  const screen = await terminal.waitFor(/output of b.*output of c/s);
  expect(screen).toMatch(
    /todo {2}round 1 \(9 left\) {2}working\n█+░+ 1\/3\n3 open\n(workers .*\n)? +\d+s {2}b {2}界 output of b .*…\n/,
  );
  expect(screen.split('\n').filter((line) => line.length >= 40)).toEqual([]);
  expect((await terminal.screen('-e')).includes('\u001b[')).toBe(hasColour);
  await project.sh('touch go-b go-c');
  expect(await terminal.waitFor('Fixed 3')).not.toContain('█');
});
