import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { HELD_BACK } from '../../../src/work/temporal/messages.ts';
import { Server } from '../../../src/work/temporal/server.ts';
import { fakeCli, scriptedClaude } from '../../support/fake-agent.js';
import { createFleet, FIX, NOTE, reportOf, WAIT } from '../../support/fleet.js';
import { report, todoLoop } from '../../support/loops.js';
import { createProject, until } from '../../support/project.js';
import { freePort, installSdk, startTemporal } from '../../support/temporal.js';

const IN_REPOSITORIES = { repositories: 'echo one; echo two', land: { to: 'branch' } };

let server;
beforeAll(async () => {
  server = await startTemporal(createProject().dir, '--namespace', 'other');
}, 60_000);
afterAll(() => server.kill());

describe.concurrent('on a real server', { timeout: 120_000 }, () => {
  test('two workers share the attempts, and the verdicts, ledger, logs and report stay with the run', async (context) => {
    const worker = `${NOTE}; ${WAIT}; case $LOOP_TARGET_ID in
      liar) echo "all done";; asks) ${report({ outcome: 'blocked', reason: 'why' })};; *) ${FIX};; esac`;
    const fleet = createFleet(context, server, ['a', 'asks', 'b', 'liar'], { worker, parallel: 2 });
    const [one] = await Promise.all([fleet.addWorker('one'), fleet.addWorker('two')]);
    const run = fleet.run('--parallel', '500');
    await until(() => fleet.attempts().length === 4);
    expect(
      fleet
        .attempts()
        .map((line) => line.split(' ')[1])
        .sort(),
    ).toEqual(['one', 'one', 'two', 'two']);
    expect(JSON.parse((await fleet.home.cli(['status', '--json'])).stdout).active).toHaveLength(4);
    expect((await fleet.home.cli(['replan'])).stderr).toContain('Workers keep their own spec');
    fleet.world.write('go', '');

    const { exit, targets } = await reportOf(run);
    expect([exit, ...targets.map(({ status, attempts }) => `${status} ${attempts}`)]).toEqual([
      3,
      'resolved 1',
      'blocked 1',
      'resolved 1',
      'stuck 3',
    ]);
    expect((await fleet.home.cli(['logs', 'todo', 'liar'])).stdout).toMatch(/\[on \d+@.*\]\nall done/);
    expect((await fleet.home.cli(['report'])).stdout).toContain('create-loop reset todo liar');
    expect(one.project.exists('.loop')).toBe(false);
  });

  test('records, evidence and logs of any size travel, or are refused by name', async (context) => {
    const worker = `cp "$LOOP_TARGET_FILE" "$LOOP_EVIDENCE_FILE" "$WORLD"; head -c 5000000 /dev/zero; echo; echo last words; ${FIX}`;
    const fleet = createFleet(
      context,
      server,
      ['a', 'huge'],
      { worker },
      {
        target_discovery_command: `for id in $(ls "$WORLD/todo"); do
        printf '{"id": "%s", "n": 9007199254740993, "path": "%s/x", "pad": "%0*d"}' $id "$PWD" $([ $id = a ] && echo 900000 || echo 3000000) 0; done`,
        target_identity_key: 'id',
        evidence_sources: ['first', 'second', 'third'].map((name) => ({
          name,
          command: `seq 30000; echo ${name} ends`,
        })),
      },
    );
    const { project } = await fleet.addWorker('one');
    const { targets } = await reportOf(fleet.run());
    expect(targets).toMatchObject([{ status: 'resolved' }, { status: 'blocked', symptom: 'record too large' }]);
    expect(fleet.world.read('target.json')).toBe(
      `{"id":"a","n":9007199254740993,"path":"${project.dir}/x","pad":"${'0'.repeat(900_000)}"}\n`,
    );
    expect(fleet.world.read('evidence.md')).toMatch(/^## first.*\[evidence left out\].*third ends\n$/s);
    expect((await fleet.home.cli(['logs', 'todo', 'a'])).stdout).toMatch(/bytes left out\].*last words/s);
  });

  test.for([
    ['a different spec', { runtime: { worker: `${NOTE}; true` } }, 'different spec. These differ: runtime.worker'],
    ['a wider write mode', { args: ['--write-mode', 'diagnostic_only'] }, 'a run cannot widen that'],
  ])('a worker refuses an attempt made for %s', async ([, changes, words], context) => {
    const fleet = createFleet(context, server, ['a'], { worker: `${NOTE}; ${FIX}` });
    const worker = await fleet.addWorker('one', changes);
    expect(await reportOf(fleet.run())).toMatchObject({ exit: 3, reason: expect.stringContaining(words) });
    expect([fleet.attempts(), fleet.outcomes('a')]).toEqual([[], ['infra']]);
    expect(worker.said).toContain(words);
  });

  test('steps and an agent run in a scratch worktree there, in the namespace that the environment names', async (context) => {
    const steps = [{ run: 'touch mess' }, { agent: { name: 'claude', prompt: 'Fix {{target.id}}' } }];
    const fleet = createFleet(context, server, ['a'], { steps, isolation: 'scratch' });
    fleet.home.env.TEMPORAL_NAMESPACE = 'other';
    const { project } = await fleet.addWorker('one', {
      async prepare(machine) {
        machine.env.TEMPORAL_NAMESPACE = 'other';
        scriptedClaude(machine, `test -e mess && ${FIX}`, { cost: 0.25 });
        await machine.sh('git init -q && git add loops && git commit -qm start');
      },
    });
    expect(await reportOf(fleet.run())).toMatchObject({ exit: 0, cost_usd: 0.25 });
    expect(project.exists('mess')).toBe(false);
    await until(async () =>
      (await server.command('activity', 'list', '--namespace', 'other')).stdout.includes(fleet.flags.at(-1)),
    );
  });

  test('--diagnose is answered by the workers', async (context) => {
    const fleet = createFleet(context, server, ['a'], { agent: 'claude' }, { write_mode: 'diagnostic_only' });
    await fleet.addWorker('one', { prepare: (machine) => scriptedClaude(machine, '', { text: 'It is stale.' }) });
    expect(await reportOf(fleet.run('--diagnose'))).toMatchObject({ exit: 0, targets: [{ findings: 'It is stale.' }] });
  });

  test('the workers together keep to budget_usd', async (context) => {
    const fleet = createFleet(context, server, [...'abcde'], { agent: 'claude', budget_usd: 5, parallel: 5 });
    const spendsItAll = `echo '{"type": "result", "subtype": "error_max_budget_usd", "total_cost_usd": '$(grep -oP 'budget-usd \\K\\S+' <<<"$*")'}'`;
    await fleet.addWorker('one', { prepare: (machine) => fakeCli(machine, 'claude', spendsItAll) });
    expect(await reportOf(fleet.run())).toMatchObject({ exit: 4, attempts: 3, cost_usd: 5 });
    expect(fleet.home.ledger().filter(({ outcome }) => outcome === 'failed')).toHaveLength(2);
  });

  test('pause and stop hold back the attempts that wait for a worker', async (context) => {
    const worker = `${NOTE}; until [ -e "$WORLD/go-$LOOP_TARGET_ID" ]; do sleep 0.1; done; ${FIX}`;
    const fleet = createFleet(context, server, ['a', 'b', 'c'], { worker, max_rounds: 1 });
    await fleet.addWorker('one');
    const run = fleet.run('--parallel', '3');
    const withStatus = async (status) => (await server.activities(fleet.flags.at(-1), status)).length;
    const latest = () => fleet.attempts().at(-1).split(' ')[0];
    await until(async () => fleet.attempts()[0] && (await withStatus('Running')) === 3);
    await fleet.home.cli(['pause']);
    await until(async () => (await withStatus('Canceled')) === 2);
    fleet.world.write(`go-${latest()}`, '');
    await until(async () => (await withStatus('Running')) === 0);
    expect(fleet.attempts()).toHaveLength(1);

    await fleet.home.cli(['resume']);
    await until(async () => fleet.attempts()[1] && (await withStatus('Running')) === 2);
    await fleet.home.cli(['stop']);
    await until(async () => (await withStatus('Canceled')) === 3);
    // As if its worker had taken it just as it was being held back.
    const [{ activityId }] = await until(async () => {
      const running = await server.activities(fleet.flags.at(-1), 'Running');
      return running.length === 1 && running;
    });
    await server.command('activity', 'cancel', '--activity-id', activityId, '--reason', HELD_BACK);
    const beat = async () =>
      JSON.parse((await server.command('activity', 'describe', '--activity-id', activityId, '-o', 'json')).stdout)
        .lastHeartbeatTime;
    for (const _ of ['is told', 'goes on']) {
      const before = await beat();
      await until(async () => (await beat()) !== before);
    }
    fleet.world.write(`go-${latest()}`, '');
    const { exit, targets } = await reportOf(run);
    expect([exit, targets.map(({ status }) => status).sort()]).toEqual([4, ['open', 'resolved', 'resolved']]);
    expect(fleet.attempts()).toHaveLength(2);
  });

  test("a server's refusal of a result is shown at once, and not waited out", async () => {
    const project = createProject();
    installSdk(project.dir);
    const warnings = [];
    const client = new Server(server.address, project.dir, (warning) => warnings.push(warning));
    const complete = (reply) =>
      client.patiently(() => client.complete(Buffer.from('no token'), reply), new AbortController().signal);
    await expect(complete({})).rejects.toThrow(/refused: .*token/i);
    await expect(complete('x'.repeat(5_000_000))).rejects.toThrow(/refused: .*larger than max/);
    expect(warnings).toEqual([]);
    await client.close();
  });

  test('a worker that is busy with another run on the queue is waited for', async (context) => {
    const fleet = createFleet(context, server, ['a', 'b'], { worker: `${NOTE}; ${WAIT}; ${FIX}` });
    const { project } = await fleet.addWorker('one');
    const first = fleet.run('--only', 'a');
    await until(() => fleet.attempts()[0]);
    const second = project.cli(['run', ...fleet.flags, '--only', 'b']);
    await until(async () => (await server.activities(fleet.flags.at(-1), 'Running')).length === 2);
    // Longer than a run waits when there is no worker.
    await sleep(13_000);
    fleet.world.write('go', '');
    expect([(await reportOf(first)).exit, (await second).exitCode]).toEqual([0, 0]);
  });

  test('no worker is said at once, and then ends the run, with nothing charged or left in the queue', async (context) => {
    const fleet = createFleet(context, server, ['a'], { worker: `${NOTE}; ${FIX}` });
    const run = fleet.run();
    expect(await reportOf(run)).toMatchObject({
      exit: 3,
      reason: expect.stringContaining('create-loop worker --temporal'),
    });
    expect(run.said).toContain('warning: No worker is taking attempts');
    await fleet.addWorker('late');
    expect(await reportOf(fleet.run())).toMatchObject({ exit: 0, attempts: 1 });
    expect(fleet.outcomes('a')).toEqual(['infra', 'resolved']);
  });

  test.for([
    ['run', 'no server', 1, 'No Temporal server answers at'],
    ['run', 'no server for its repositories', 1, 'No Temporal server answers at', undefined, IN_REPOSITORIES],
    ['worker', 'no server', 1, 'temporal server start-dev'],
    ['run', 'TLS that the server lacks', 1, 'TEMPORAL_TLS', { TEMPORAL_API_KEY: 'dummy' }],
    ['run', 'an unknown namespace', 1, 'has no namespace "nope"', { TEMPORAL_NAMESPACE: 'nope' }],
  ])('%s with %s says so, and writes nothing', async ([command, , exitCode, words, env, runtime]) => {
    const project = todoLoop(['a'], { worker: 'true', ...runtime });
    installSdk(project.dir);
    const address = env ? server.address : `127.0.0.1:${await freePort()}`;
    const result = await project.cli([command, '--temporal', address], { env });
    expect(result).toMatchObject({ exitCode, stderr: expect.stringContaining(words) });
    expect(project.exists('.loop')).toBe(false);
  });
});

test.each([
  [['run', '--temporal', '127.0.0.1:1'], {}, 'npm install @temporalio/client'],
  [['worker', '--temporal', '127.0.0.1:1'], {}, 'npm install @temporalio/client'],
  [['run', '--temporal', '127.0.0.1:1', '--worker', 'true'], {}, 'takes no command from a run'],
  [['worker', '--temporal', '127.0.0.1:1', '--parallel', '101'], {}, 'at most 100'],
  [['run', '--temporal', 'http://127.0.0.1'], {}, 'a host and a port'],
  [['run', '--task-queue', 'q'], {}, 'go with --temporal'],
])('without the SDK, %j with %j is refused', async (args, runtime, words) => {
  const project = todoLoop(['a'], { worker: 'true', ...runtime });
  expect(await project.cli(args)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(words) });
});
