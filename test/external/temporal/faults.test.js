import { rmSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createFleet, FIX, NOTE, reportOf, WAIT } from '../../support/fleet.js';
import { isRunning } from '../../support/loops.js';
import { createProject, until } from '../../support/project.js';
import { startTemporal } from '../../support/temporal.js';
import { openTerminal } from '../../support/terminal.js';

let server;
beforeAll(async () => {
  server = await startTemporal(createProject().dir);
}, 60_000);
afterAll(() => server.kill());

const SHORT_LEASE = ['--heartbeat-timeout', '12s'];

/** The first attempt hangs in a child that ignores TERM. The second notes whether that child is still there. */
const STUBBORN = `set +e; if [ -e "$WORLD/pid" ]; then
  ps -o stat= -p "$(cat "$WORLD/pid")" | grep -v Z >"$WORLD/overlap"; ${NOTE}; ${FIX}
else trap '' TERM; sleep 300 & echo $! >"$WORLD/pid"; ${NOTE}; wait; fi`;

async function twoWorkers(fleet) {
  const [one, two] = await Promise.all([fleet.addWorker('one'), fleet.addWorker('two')]);
  return { one, two };
}

async function ownServer({ onTestFinished }) {
  const own = await startTemporal(createProject().dir, '--db-filename', 'temporal.db');
  onTestFinished(own.kill);
  return own;
}

describe.concurrent('with two workers', { timeout: 120_000 }, () => {
  test.for([
    ['SIGKILL', 'worker lost'],
    ['SIGTERM', 'the worker was shut down'],
  ])(
    "after %s, a worker's children end, and only then its attempt moves, as infra",
    async ([signal, symptom], context) => {
      const fleet = createFleet(context, server, ['a'], { worker: STUBBORN });
      const workers = await twoWorkers(fleet);
      const run = fleet.run(...SHORT_LEASE);
      const first = (await until(() => fleet.attempts()[0])).split(' ')[1];
      process.kill(workers[first].child.pid, signal);
      expect((await reportOf(run)).exit).toBe(0);
      expect(fleet.home.ledger()).toMatchObject([{ outcome: 'infra', symptom }, { outcome: 'resolved' }]);
      expect([new Set(fleet.attempts()).size, fleet.world.read('overlap')]).toEqual([2, '']);
      expect((await workers[first].child).exitCode).toBe(signal === 'SIGTERM' ? 143 : undefined);
    },
  );

  test('work that is not safe to repeat goes to a person when its worker is lost, and not to the other worker', async (context) => {
    const fleet = createFleet(context, server, ['a'], { worker: `${NOTE}; ${WAIT}`, safe_to_repeat: false });
    const workers = await twoWorkers(fleet);
    const run = fleet.run(...SHORT_LEASE);
    workers[(await until(() => fleet.attempts()[0])).split(' ')[1]].child.kill('SIGKILL');
    expect((await reportOf(run)).targets).toMatchObject([{ status: 'blocked', symptom: 'worker lost' }]);
    expect(fleet.attempts()).toHaveLength(1);
  });

  test('a killed run rejoins what is under way, what ended meanwhile and what is queued, and repeats none', async (context) => {
    const worker = `${NOTE}; until [ -e "$WORLD/go" ] || [ -e "$WORLD/go-$LOOP_TARGET_ID" ]; do sleep 0.1; done; echo "no $LOOP_TARGET_ID"; false`;
    const fleet = createFleet(context, server, ['a', 'b', 'c', 'd', 'e'], { worker, max_rounds: 1 });
    await twoWorkers(fleet);
    const first = fleet.run('--parallel', '4');
    const [early] = (await until(() => fleet.attempts()[1])).split(' ');
    first.child.kill('SIGKILL');
    await first.child;
    fleet.world.write(`go-${early}`, '');
    await until(() => fleet.attempts().length === 3);
    expect(await fleet.home.cli(['run'])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('--temporal') });

    const second = fleet.run('--parallel', '4');
    await until(() => second.said.includes('rejoining 4 attempts'));
    fleet.world.write('go', '');
    const { attempts, targets } = await reportOf(second);
    expect([attempts, fleet.attempts().length]).toEqual([5, 5]);
    expect(targets.map(({ symptom }) => symptom)).toEqual(['no a', 'no b', 'no c', 'no d', 'no e']);
  });

  test('a run whose journal is gone still does not start a target that is under way', async (context) => {
    const fleet = createFleet(context, server, ['a'], { worker: `${NOTE}; ${WAIT}; ${FIX}` });
    await twoWorkers(fleet);
    const first = fleet.run();
    await until(() => fleet.attempts()[0]);
    first.child.kill('SIGKILL');
    await first.child;
    rmSync(fleet.home.path('.loop'), { recursive: true });
    // The panel names a machine only once the server has been asked about the target.
    const second = await openTerminal(fleet.home, ['run', ...fleet.flags], { context });
    await second.waitFor(/ a +\S+@/);
    fleet.world.write('go', '');
    expect([await second.exitCode(), fleet.attempts().length]).toEqual([0, 1]);
  });

  test.for([
    ['stop --now', (fleet) => fleet.home.cli(['stop', '--now']), 4],
    ['Ctrl-C', (_, run) => run.child.kill('SIGINT'), 130],
  ])('%s cancels remote attempts, the queued one too, before the run ends', async ([, stop, exit], context) => {
    const worker = `sleep 300 & echo $! >>"$WORLD/pids"; ${NOTE}; wait`;
    const fleet = createFleet(context, server, ['a', 'b', 'c'], { worker });
    await twoWorkers(fleet);
    const run = fleet.run('--parallel', '3');
    await until(() => fleet.attempts()[1]);
    await stop(fleet, run);
    expect((await reportOf(run)).exit).toBe(exit);
    expect(fleet.world.lines('pids').map(isRunning)).toEqual([false, false]);
    expect(fleet.home.ledger().filter(({ outcome }) => outcome !== 'interrupted')).toEqual([]);
  });

  test('a server restart loses nothing: not a result that comes while it is down, nor a queued attempt', async (context) => {
    const own = await ownServer(context);
    const worker = `${NOTE}; [ $LOOP_TARGET_ID != a ] || until [ -e "$WORLD/back" ]; do sleep 0.1; done; ${WAIT}; echo "no $LOOP_TARGET_ID"; false`;
    const fleet = createFleet(context, own, ['a', 'b', 'c', 'd'], { worker, max_rounds: 1 });
    await twoWorkers(fleet);
    const run = fleet.run('--parallel', '3', '--heartbeat-timeout', '60s');
    await until(() => fleet.attempts()[1]);
    await own.kill();
    fleet.world.write('go', '');
    await until(() => run.said.includes('is not answering'));
    await own.start();
    fleet.world.write('back', '');
    expect((await reportOf(run)).targets.map(({ symptom }) => symptom)).toEqual(['no a', 'no b', 'no c', 'no d']);
    expect(fleet.attempts()).toHaveLength(4);
  });

  test('a worker that is cut off from the server ends its attempt by itself', async (context) => {
    const own = await ownServer(context);
    const fleet = createFleet(context, own, ['a'], { worker: STUBBORN });
    await twoWorkers(fleet);
    const run = fleet.run(...SHORT_LEASE);
    await until(() => fleet.attempts()[0]);
    await own.kill();
    await until(() => !isRunning(fleet.world.read('pid').trim()));
    await own.start();
    expect((await reportOf(run)).exit).toBe(0);
    expect([fleet.outcomes('a'), fleet.world.read('overlap')]).toEqual([['infra', 'resolved'], '']);
  });
});
