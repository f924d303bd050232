import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { scriptedClaude } from '../../support/fake-agent.js';
import { createLandingFleet, NOTE, reportOf, WAIT } from '../../support/fleet.js';
import { FIX } from '../../support/loops.js';
import { createProject, until } from '../../support/project.js';
import { startTemporal } from '../../support/temporal.js';

const SMALL_LIMIT = ['warn', 'error'].flatMap((kind) => ['--dynamic-config-value', `limit.blobSize.${kind}=100000`]);

let server;
beforeAll(async () => {
  server = await startTemporal(createProject().dir);
}, 60_000);
afterAll(() => server.kill());

async function ownServer({ onTestFinished }, ...flags) {
  const own = await startTemporal(createProject().dir, ...flags);
  onTestFinished(own.kill);
  return own;
}

const ONLY_MAIN = 'refs/heads/main';
const statuses = ({ targets }) => Object.fromEntries(targets.map(({ id, status, symptom }) => [id, symptom ?? status]));

describe.concurrent('workers in clones of their own', { timeout: 180_000 }, () => {
  test('return changes, which the run judges and lands', async (context) => {
    const worker = `${NOTE}; ${WAIT}; test -e unpushed; ${FIX}; case $LOOP_TARGET_ID in
      binary) printf '\\0\\377\\r\\n' >'a b.bin'; chmod +x 'a b.bin';;
      breaks) [ -e "$LOOP_PATCH_FILE" ] && cp "$LOOP_PATCH_FILE" "$WORLD/refused"; touch broken;;
      huge) head -c 2000000 /dev/urandom >huge;;
      large-file) printf 'version https://git-lfs.github.com/spec/v1\\noid sha256:%064d\\nsize 1\\n' 7 >video;; esac`;
    const fields = {
      local_proxy_command: 'test ! -e broken',
      fail_condition_rule: { threshold: 2, group_by: ['target'] },
    };
    const fleet = await createLandingFleet(
      context,
      server,
      ['a', 'binary', 'breaks', 'huge', 'large-file'],
      { worker },
      { fields },
    );
    const workers = await Promise.all([fleet.addWorker('one'), fleet.addWorker('two')]);
    await fleet.home.sh('touch unpushed && git add unpushed && git commit -qm unpushed');
    const run = fleet.run('--parallel', '2');
    await until(() => fleet.attempts()[1]);
    expect(await fleet.remoteRefs()).toMatch(/^refs\/create-loop\/todo\//);
    fleet.world.write('go', '');

    const report = await reportOf(run);
    expect(statuses(report)).toEqual({
      a: 'resolved',
      binary: 'resolved',
      breaks: expect.stringMatching(/tests|proxy/),
      huge: 'change too large',
      'large-file': 'left on the worker',
    });
    expect(report.targets.find(({ id }) => id === 'huge').reason).toContain('payload limit');
    expect(await fleet.changed()).toBe('a b.bin\ntodo/a\ntodo/binary\nunpushed');
    expect(await fleet.home.sh("test -x 'a b.bin' && od -An -tx1 'a b.bin'")).toBe(' 00 ff 0d 0a');
    expect(fleet.world.read('refused')).toContain('b/broken');
    expect(await fleet.remoteRefs()).toBe(ONLY_MAIN);
    for (const { project } of workers)
      expect(await project.sh('git status --porcelain; git log --all --format=%s')).toBe('start');
  });

  test('have the sandbox, copy and setup, keep their secrets, and are not offered verify', async (context) => {
    const runtime = { agent: 'claude', sandbox: 'required', copy: ['.env'], setup: 'touch built', max_rounds: 1 };
    const fleet = await createLandingFleet(context, server, ['a', 'leaks'], runtime);
    const script = `test -e built || exit; touch "$PROJECT/escaped"; cat .env; echo "$ONLY_THE_RUN_MASKS"
      grep -c 'create-loop verify' <<<"$prompt" >offered; ${FIX}; [ $LOOP_TARGET_ID = a ] || cp .env leaked`;
    fleet.home.env.RUN_TOKEN = 'the-runs-0wn-secret';
    const { project } = await fleet.addWorker('one', {
      prepare(machine) {
        Object.assign(machine.env, { PROJECT: machine.dir, ONLY_THE_RUN_MASKS: 'the-runs-0wn-secret' });
        machine.write('.env', 'API_TOKEN=the-workers-0wn-secret\n');
        scriptedClaude(machine, script);
      },
    });
    expect(statuses(await reportOf(fleet.run()))).toEqual({ a: 'resolved', leaks: 'holds a secret' });
    expect([await fleet.changed(), fleet.home.read('offered'), project.exists('escaped')]).toEqual([
      'offered\ntodo/a',
      '0\n',
      false,
    ]);
    expect(await fleet.home.sh('cat .loop/todo/runs/*/logs/*')).toContain('+API_TOKEN=[secret]');
    expect(await fleet.home.sh('grep -rl 0wn-secret .loop || true')).toBe('');
  });

  test('follow the isolation that the first round decides', async (context) => {
    const runtime = {
      worker: 'echo good >"$LOOP_TARGET_ID"',
      isolation: undefined,
      guards: undefined,
      sandbox: undefined,
    };
    const fields = { target_discovery_command: 'grep -l BAD todo/* || true' };
    const fleet = await createLandingFleet(context, server, ['BAD'], runtime, { fields });
    const { project } = await fleet.addWorker('one');
    const run = fleet.run();
    expect(await reportOf(run)).toMatchObject({ exit: 0 });
    expect(run.said).toContain('isolation: worktree, since its first targets named tracked files');
    expect([await fleet.changed(), project.read('todo/BAD')]).toEqual(['todo/BAD', 'BAD\n']);
  });

  test('fetch from the project itself if that has no remote', async (context) => {
    const fleet = await createLandingFleet(context, server, ['a'], { worker: FIX });
    await fleet.home.sh('git remote remove origin');
    await fleet.addWorker('one', { prepare: (machine) => machine.sh(`git remote set-url origin ${fleet.home.dir}`) });
    expect(await reportOf(fleet.run())).toMatchObject({ exit: 0 });
    expect(await fleet.home.sh("ls todo; git for-each-ref --format='%(refname)'")).toBe(ONLY_MAIN);
  });

  test('say what is wrong with the remote, and no target is charged', async (context) => {
    const fleet = await createLandingFleet(context, server, ['a'], { worker: FIX });
    await fleet.addWorker('one', { prepare: (machine) => machine.sh('git remote set-url origin "$PWD"') });
    const unfetched = await reportOf(fleet.run());
    expect(JSON.stringify(unfetched)).toContain('must be a clone of the remote that the run pushes to');
    expect([unfetched.exit, await fleet.remoteRefs()]).toEqual([3, ONLY_MAIN]);

    fleet.world.write('origin.git/hooks/pre-receive', '#!/bin/sh\necho only branches here; false');
    expect(await reportOf(fleet.run())).toMatchObject({
      exit: 3,
      reason: expect.stringContaining('only branches here'),
    });
    expect(fleet.outcomes('a')).not.toContain('failed');
  });

  test("split a batch whose change is past the server's own limit", async (context) => {
    const own = await ownServer(context, ...SMALL_LIMIT);
    const worker = `for id in $(tr '\\0' ' ' <"$LOOP_BATCH_IDS"); do rm todo/$id; [ $id = a ] || head -c 200000 /dev/urandom >big; done`;
    const fleet = await createLandingFleet(context, own, ['a', 'b'], {
      workers: [{ worker, batch: 'all' }],
      max_rounds: 1,
    });
    await fleet.addWorker('one');
    const report = await reportOf(fleet.run());
    expect([statuses(report), await fleet.changed()]).toEqual([{ a: 'resolved', b: 'change too large' }, 'todo/a']);
  });

  test('lose no change and make none twice when the run, the server and a worker are killed in turn', async (context) => {
    const own = await ownServer(context, '--db-filename', 'temporal.db');
    const worker = `${NOTE}; until [ -e "$WORLD/go-$LOOP_TARGET_ID" ]; do sleep 0.1; done; ${FIX}`;
    // While `hold` exists, a change stays at the gates.
    const fields = { local_proxy_command: 'while [ -e "$WORLD/hold" ]; do touch "$WORLD/held"; sleep 0.1; done' };
    const fleet = await createLandingFleet(context, own, [...'abcde'], { worker }, { fields });
    const [one, two] = await Promise.all([fleet.addWorker('one'), fleet.addWorker('two')]);
    const startOf = (id) => until(() => fleet.attempts().find((line) => line.startsWith(id)));
    const finish = (...ids) => ids.map((id) => fleet.world.write(`go-${id}`, ''));

    // One change is at the gates, one is finished while the run is dead, and one is still being made.
    const first = fleet.run('--parallel', '2', '--heartbeat-timeout', '60s');
    await Promise.all([startOf('a'), startOf('b')]);
    fleet.world.write('hold', '');
    finish('a');
    await Promise.all([until(() => fleet.world.exists('held')), startOf('c')]);
    first.child.kill('SIGKILL');
    await first.child;
    await fleet.world.sh('rm hold');
    finish('b');
    await until(() => `${one.said}${two.said}`.includes('b: finished'));
    const run = fleet.run('--heartbeat-timeout', '12s');
    await until(() => run.said.includes('rejoining 2 attempts'));

    await own.kill();
    finish('c');
    await until(() => run.said.includes('is not answering'));
    await own.start();

    const [lost, machine] = (await startOf('d')).split(' ');
    const { child } = { one, two }[machine];
    child.kill('SIGKILL');
    await child;
    finish(lost, 'e');

    expect((await reportOf(run)).exit, run.said).toBe(0);
    expect(
      fleet
        .attempts()
        .map((line) => line[0])
        .sort()
        .join(''),
    ).toBe('abcdde');
    expect(fleet.home.ledger().filter(({ outcome }) => outcome === 'failed')).toEqual([]);
    expect(await fleet.home.sh('ls todo; git rev-list --count origin/main..')).toBe('5');
    expect(await fleet.remoteRefs()).toBe(ONLY_MAIN);
  });
});
