import { readdirSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { INSPECTORS, idsOf, inspectWithAll, jsonLines, loopWith } from '../../support/inspectors.js';
import { until } from '../../support/project.js';

const LEDGER = '.loop/todo/ledger.jsonl';
const failed = (target, symptom) => ({ target, outcome: 'failed', symptom });

test('the report and its text are the same from check and the driver', async () => {
  const rows = [failed('b', 'x'), ...Array(3).fill(failed('c', 'y')), { target: 'a', outcome: 'Blocked' }, failed('z')];
  const project = await loopWith(
    {
      evidence_sources: ['Comments', { name: 'Record', command: 'cat "$LOOP_TARGET_FILE"; exit 4' }],
      local_proxy_command: 'echo "$LOOP_WRITE_MODE"',
      runtime: { probe: 'echo "probing $LOOP_TARGET_ID" >&2; exit 5' },
    },
    { 'todo/b': '', 'todo/c': '', [LEDGER]: jsonLines(rows) },
  );
  await project.sh('git init -q');
  const results = await inspectWithAll(project, ['--target', project.path('c'), '--target=z']);
  for (const { exitCode, report, stderr } of results) {
    expect(exitCode).toBe(0);
    expect(report).toEqual({
      loop: 'todo',
      write_mode: 'worker_owned_writes',
      cwd: project.dir,
      branch: 'main',
      state_file: project.path(LEDGER),
      discovered: 3,
      targets: [
        { id: 'a', status: 'blocked', failures: 0 },
        { id: 'b', status: 'open', failures: 1 },
        { id: 'c', status: 'stuck', failures: 3 },
      ],
      unlisted: [],
      repeated_failures: [
        { key: { target: 'c', symptom: 'y' }, count: 3, stuck: true },
        { key: { target: 'b', symptom: 'x' }, count: 1, stuck: false },
      ],
      inspected: [
        { id: 'c', live: true, record: { line: 'c' }, probe_exit: 5 },
        { id: 'z', live: false, record: null, probe_exit: 5 },
      ],
      local_check: 'passed',
    });
    expect(stderr).toBe(results[0].stderr);
    expect(stderr).toMatch(/cwd:.*Targets: 3.*STUCK.*Evidence: Record.*probing c.*diagnostic_only.*Manual clean-up/s);
  }
  expect(readdirSync(project.tmp)).toEqual([]);
});

test('those that need a person come first, listed or not, and a held change is held', async () => {
  const row = (target, outcome, more) => ({ target, outcome, ...more });
  const rows = [
    ...[row('x', 'held', { held: '1' }), row('y', 'held', { held: '2' }), row('y', 'approved', { held: '2' })],
    ...Array(10).fill(row('z', 'unanswered')),
    ...[row('lost', 'blocked', { reason: 'It was\ndeleted.' }), row('found', 'blocked'), row('found', 'resolved')],
    ...Array(3).fill(failed('fixed', 'x')),
  ];
  const project = await loopWith(
    { target_discovery_command: `printf '%s\\n' {1..60} x y z` },
    { [LEDGER]: jsonLines(rows) },
  );
  const results = await inspectWithAll(project, ['--target', 'x']);
  for (const { report, stderr } of results) {
    expect(report.unlisted).toEqual([{ id: 'lost', status: 'blocked', failures: 0, reason: 'It was\ndeleted.' }]);
    expect(report.targets.slice(60).map(({ status }) => status)).toEqual(['held', 'open', 'blocked']);
    expect(stderr).toBe(results[0].stderr);
    expect(stderr).toMatch(
      /0 stuck, 2 blocked, 1 held\n +blocked +lost +\(no longer listed\) +It was deleted.\n +held +x\n +blocked +z .*\n +open +1\n/,
    );
    expect(stderr).toContain('Target x: held');
  }
});

test('a job that a worker deleted without doing it is shown after the run', async () => {
  const project = await loopWith({
    runtime: { isolation: 'none', worker: 'rm todo/a', verify: 'echo it was never run; false' },
  });
  expect((await project.cli(['run'])).exitCode).toBe(3);
  for (const { report, stderr } of await inspectWithAll(project)) {
    expect(report).toMatchObject({ targets: [], unlisted: [{ id: 'a', status: 'blocked' }] });
    expect(stderr).toMatch(/1 blocked.*\n +blocked +a +\(no longer listed\).*verify/);
  }
});

test("a --state-file that does not exist is refused, unless it is the loop's own", async () => {
  const project = await loopWith();
  for (const { exitCode, stderr } of await inspectWithAll(project, ['--state-file', 'typo.jsonl']))
    expect([exitCode, stderr]).toEqual([2, expect.stringMatching(/typo.jsonl does not exist.*ledger.jsonl/)]);
  for (const { exitCode } of await inspectWithAll(project, ['--state-file', LEDGER])) expect(exitCode).toBe(0);
});

test('a failing local proxy is exit 1, unless it is skipped', async () => {
  const project = await loopWith({ local_proxy_command: 'false | cat' });
  const outcomes = async (args) =>
    new Set((await inspectWithAll(project, args)).map(({ exitCode, report }) => `${exitCode} ${report.local_check}`));
  expect(await outcomes([])).toEqual(new Set(['1 failed']));
  expect(await outcomes(['--skip-local-check'])).toEqual(new Set(['0 skipped']));
});

test('bad usage is exit 2', async () => {
  const project = await loopWith();
  for (const args of [['--nope'], ['--target'], ['--target', ''], ['--state-file', 'todo']]) {
    for (const { name, exitCode } of await inspectWithAll(project, args)) expect(exitCode, `${name} ${args}`).toBe(2);
  }
});

test("--state-file is relative to the caller's folder, and an unreadable line is only a warning", async () => {
  const row = JSON.stringify(failed('a', 'x'));
  const project = await loopWith(
    {},
    { 'deep/rows': `\uFEFF${row}\r\n\r\n{"target":"a","sym\n${row}\n{"tar`, 'deep/er/x': '' },
  );
  const options = { cwd: project.path('deep/er') };
  for (const { report, stderr } of await inspectWithAll(project, ['--state-file', '../rows'], options)) {
    expect(report).toMatchObject({ state_file: project.path('deep/rows'), targets: [{ id: 'a', failures: 2 }] });
    expect(stderr).toContain('skipped what cannot be read as a row, on line 3, 5.');
  }
});

test('text stays text', async () => {
  const text = `it's (a*) $(touch marker) <b>& \\(1) \`touch marker\``;
  const project = await loopWith(
    {
      loop_name: text,
      goal: text,
      target_discovery_command: 'cat out',
      runtime: { probe: 'echo "[$LOOP_TARGET_ID]"' },
    },
    { out: `${text}\n-n\n\u001b[2Jwiped\n` },
  );
  for (const { report, stderr } of await inspectWithAll(project, ['--target', text, '--target', '-n'])) {
    expect(idsOf(report)).toEqual([text, '-n', '\u001b[2Jwiped']);
    expect(report.inspected.map(({ live }) => live)).toEqual([true, true]);
    expect(stderr).toContain(`loop:       ${text}`);
    expect(stderr).toContain(`[${text}]`);
    expect(stderr).not.toContain('\u001b');
  }
  expect(project.exists('marker')).toBe(false);
});

test('commands get copies: links are followed, a WAL is read, and the live state stays as it was', async () => {
  const probe = `cd "$LOOP_STATE_DIR" && for db in queue.db 'data/a b.db' data/closed; do
    sqlite3 "$db" 'select char(35) || count(*) from t; delete from t'; done; echo spoiled | tee data/link >>"$LOOP_STATE_FILE"`;
  const project = await loopWith(
    { runtime: { probe, mutable_state: ['queue.db', 'data/', './data/link'] } },
    { 'data/x': '', real: 'live', [LEDGER]: jsonLines([failed('a')]) },
  );
  symlinkSync('../real', project.path('data/link'));
  const fill = `'pragma journal_mode=wal; create table t(n); insert into t values (1), (2), (3), (4), (5)'`;
  await project.sh(`for db in queue.db 'data/a b.db'; do sqlite3 "$db" '.dbconfig no_ckpt_on_close on' ${fill}; done`);
  await project.sh(`sqlite3 data/closed ${fill}; test -s queue.db-wal`);
  // The -shm file is shared memory that every reader updates.
  const fingerprint = () => project.sh(`find . -type f ! -name '*-shm' -exec cksum {} + | sort`);
  const before = await fingerprint();
  for (const { name, run } of INSPECTORS) {
    const { all } = await run(project, ['--target', 'a', '--target', 'b']);
    expect(all.match(/^#\d+/gm), `${name}: ${all}`).toEqual(Array(6).fill('#5'));
    expect(await fingerprint(), name).toBe(before);
  }
});

test.for([
  ['is missing', {}],
  ['is a broken database', { 'queue.db': `SQLite format 3\0${'x'.repeat(200)}` }],
])('no probe runs when the state %s', async ([, files]) => {
  const project = await loopWith({ runtime: { probe: 'touch probed', mutable_state: 'queue.db' } }, files);
  for (const { name, exitCode, stderr } of await inspectWithAll(project, ['--target', 'a'])) {
    expect([name, exitCode, stderr]).toEqual([name, 1, expect.stringContaining('no probe was run')]);
  }
  expect(project.exists('probed')).toBe(false);
});

const HANG = `sh -c 'echo $$ >>$TMPDIR/pids; exec sleep 600' | cat`;

async function expectAllEnded(project) {
  const pids = project.lines('../tmp/pids').join();
  await until(async () => !/^\s*[^Z\s]/m.test((await project.exec('ps', ['-o', 'stat=', '-p', pids])).stdout));
  expect(readdirSync(project.tmp)).toEqual(['pids']);
}

test('a discovery that runs out of time is ended with its whole pipeline', async () => {
  const project = await loopWith({ target_discovery_command: HANG, runtime: { discovery_timeout: '1s' } });
  for (const { exitCode, stderr } of await inspectWithAll(project)) {
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining('timed out after 1s')]);
  }
  await expectAllEnded(project);
});

test('a probe that runs out of time has exit code 124', async () => {
  const project = await loopWith({ runtime: { probe: HANG, timeout: '500ms' } });
  for (const { report } of await inspectWithAll(project, ['--target', 'a'])) {
    expect(report.inspected[0].probe_exit).toBe(124);
  }
  await expectAllEnded(project);
});

test('Ctrl-C is exit 130 and leaves nothing running', async () => {
  const project = await loopWith({ local_proxy_command: HANG });
  const runs = INSPECTORS.map(({ run }) => run(project));
  await until(() => project.lines('../tmp/pids').length === runs.length);
  for (const run of runs) run.kill('SIGINT');
  for (const { exitCode } of await Promise.all(runs)) expect(exitCode).toBe(130);
  await expectAllEnded(project);
});
