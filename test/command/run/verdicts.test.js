import { expect, test } from 'vitest';
import { FIX, NOTE, report, todoLoop } from '../../support/loops.js';

test('works through the targets until they are gone', async () => {
  const project = todoLoop(['a', 'b'], { worker: FIX });
  const { exitCode, report } = await project.run();
  expect(exitCode).toBe(0);
  expect(report).toMatchObject({
    loop: 'todo',
    write_mode: 'worker_owned_writes',
    exit: 0,
    rounds: 1,
    attempts: 2,
    cost_usd: 0,
    targets: [
      { id: 'a', status: 'resolved', attempts: 1, symptom: null, by_loop: true },
      { id: 'b', status: 'resolved', attempts: 1, symptom: null, by_loop: true },
    ],
  });
  expect(project.outcomes('a')).toEqual(['resolved']);
});

test.each([
  ['says that it is done', 'echo all done', 'still present'],
  ['claims success in its result', report({ outcome: 'resolved' }), 'still present'],
  ['fails silently', 'exit 9', 'exit 9'],
  ['fails with last words', 'echo first; echo "no such table" >/dev/stderr; echo; exit 1', 'no such table'],
  ['fails inside a pipeline', 'false | cat', 'exit 1'],
  ['names its own symptom', `${report({ symptom: 'flaky' })}; echo other; exit 1`, 'flaky'],
  [
    'saves its result as Windows does',
    `printf '\\357\\273\\277{"outcome":"FAILED","symptom":"x"}\\r\\n' >"$LOOP_RESULT_FILE"`,
    'x',
  ],
  ['garbles its result', 'echo "{" >"$LOOP_RESULT_FILE"', 'unreadable result file'],
  ['kills its own shell', 'kill -9 $$; sleep 30', 'exit 137'],
  [
    'fails with words that vary',
    'echo "$(date -u +%FT%T.%NZ) request req_0af3c9e$RANDOM took 1.$RANDOM"s" in $(mktemp): HTTP 502"; exit 1',
    '<time> request req_<id> took <duration> in <tmp>: HTTP 502',
  ],
])('a worker that %s and changes nothing ends stuck', async (_, worker, symptom) => {
  const project = todoLoop(['a'], { worker });
  const { exitCode, targets } = await project.run();
  expect(targets.a).toMatchObject({ status: 'stuck', attempts: 3, symptom });
  expect(exitCode).toBe(3);
});

test('a worker that fixes the target and then exits 1 has resolved it', async () => {
  const { exitCode, targets } = await todoLoop(['a'], { worker: `${FIX}; exit 1` }).run();
  expect([exitCode, targets.a.status]).toEqual([0, 'resolved']);
});

test('a target that is gone although verify fails stays blocked until verify passes', async () => {
  const project = todoLoop(['a'], { worker: FIX, verify: 'cat "done/$(jq -r .line "$LOOP_TARGET_FILE")"' });
  for (const _ of [1, 2]) {
    const { exitCode, targets } = await project.run();
    expect([exitCode, targets.a.status]).toEqual([3, 'blocked']);
    expect(targets.a.reason).toContain('cat: done/a: No such file');
  }
  project.write('done/a', '');
  expect((await project.run()).targets.a).toMatchObject({ status: 'resolved', by_loop: false });
});

test('a failing verify names the symptom, and its output reaches the next attempt', async () => {
  const project = todoLoop(['a'], {
    worker: 'cp "$LOOP_EVIDENCE_FILE" seen',
    verify: 'echo detail; echo 2 tests fail; false',
  });
  expect((await project.run(['--max-rounds', '2'])).targets.a.symptom).toBe('2 tests fail');
  expect(project.read('seen')).toContain('detail\n2 tests fail');
});

test('with done_when: verified, verify runs before and after the work', async () => {
  const runtime = { done_when: 'verified', verify: 'test -s "todo/$LOOP_TARGET_ID"' };
  const project = todoLoop(['a', 'b'], { ...runtime, worker: `${NOTE}; echo ok >"todo/$LOOP_TARGET_ID"` });
  project.write('todo/a', 'already');
  const { exitCode, targets } = await project.run();
  expect(exitCode).toBe(0);
  expect(targets).toMatchObject({
    a: { status: 'resolved', by_loop: false },
    b: { status: 'resolved', by_loop: true },
  });
  await project.run();
  expect(project.lines('attempts')).toEqual(['b']);
  expect(project.ledger().map((row) => row.outcome)).toEqual(['resolved']);
});

test('pending holds the verdict for two more rounds, with the last record seen', async () => {
  const pending = 'test -e attempts && cat "$LOOP_TARGET_FILE" >>asked && [ "$(wc -l <asked)" -le 2 ]';
  const project = todoLoop(['a'], { worker: `${NOTE}; ${FIX}`, pending });
  const { exitCode, targets } = await project.run();
  expect(exitCode).toBe(0);
  expect(targets.a).toMatchObject({ status: 'resolved', attempts: 1, by_loop: true });
  expect(project.lines('asked')).toEqual(Array(3).fill('{"line":"a"}'));
  expect(project.outcomes('a')).toEqual(['waiting', 'resolved']);
});

test('attempts that wait when each run ends still reach the cap, through the ledger alone', async () => {
  const project = todoLoop(['a'], { worker: `${NOTE}; ${FIX}; touch checking`, pending: 'test -e checking' });
  const exits = [];
  for (const _ of [1, 2, 3, 4, 5]) {
    exits.push((await project.run(['--max-rounds', '1'])).exitCode);
    await project.sh('rm -rf checking .loop/todo/runs; touch todo/a');
  }
  expect(exits).toEqual([4, 4, 4, 3, 3]);
  expect(project.lines('attempts')).toHaveLength(3);
});

test.each([
  ['a jq program that does not compile', `jq -e '.kind = = "refund"' "$LOOP_TARGET_FILE"`],
  ['a jq program that fails', `jq -e '.kind | test("refund")' "$LOOP_TARGET_FILE"`],
  ['a comparison of words as numbers', '[ "$LOOP_TARGET_ID" -gt 100 ]'],
  ['a query on a missing table', 'sqlite3 :memory: "select 1 from refunds" | grep -q 1'],
  ['a script that throws', 'node -e "job.kind"'],
  ['a tool of any kind with a mistake in it', `awk '{ exit $1 = = 1 }' "$LOOP_TARGET_FILE"`],
])('a blocker that is %s keeps the worker away', async (_, when) => {
  const project = todoLoop(
    ['a'],
    { worker: NOTE, max_rounds: 1 },
    { human_only_blockers: [{ reason: 'A refund', when }] },
  );
  const { targets } = await project.run();
  expect(targets.a).toMatchObject({ status: 'waiting', reason: expect.stringContaining('could not tell') });
  expect(project.exists('attempts')).toBe(false);
});

test('a pending command that cannot tell shows its error, and needs a person once that has lasted over runs', async () => {
  const pending = '[ ! -e token ] || exit 1; echo Bad credentials >&2; exit 75';
  const project = todoLoop(['a'], { worker: FIX, pending, max_rounds: 5, notify: NOTE });
  const reason = expect.stringContaining('runtime.pending could not tell: Bad credentials');
  expect(await project.run()).toMatchObject({ exitCode: 4, targets: { a: { status: 'waiting', reason } } });
  expect(await project.run()).toMatchObject({ exitCode: 3, targets: { a: { status: 'blocked', reason } } });
  expect(project.lines('attempts')).toEqual(['a']);
  project.write('token', '');
  expect(await project.run()).toMatchObject({ exitCode: 0, targets: { a: { status: 'resolved' } } });
});

test('a pending command that cannot start is an error, not a "no"', async () => {
  const project = todoLoop(['a'], { worker: NOTE, pending: 'no-such-tool' });
  const { exitCode, stderr } = await project.run();
  expect([exitCode, project.exists('attempts')]).toEqual([1, false]);
  expect(stderr).toContain('runtime.pending did not start');
});

test('a failed discovery resolves nothing, and the next run judges the attempt', async () => {
  const project = todoLoop(
    ['a'],
    { worker: `${FIX}; touch down` },
    { target_discovery_command: 'test ! -e down && ls todo' },
  );
  const first = await project.run();
  expect([first.exitCode, first.targets.a.status]).toEqual([1, 'waiting']);
  expect(first.stderr).toContain('Discovery failed: test ! -e down && ls todo');
  await project.sh('rm down');
  expect((await project.run()).targets.a).toMatchObject({ status: 'resolved', by_loop: true, attempts: 0 });
});

test('a target that goes away untouched is resolved, but not as the work of the loop', async () => {
  const project = todoLoop(['a'], { worker: 'false' });
  await project.run();
  await project.sh('rm todo/a');
  const { exitCode, stderr } = await project.run();
  expect(exitCode).toBe(0);
  expect(stderr).toContain('Resolved, but not by the loop, 1: a');
  expect(project.ledger().at(-1)).toMatchObject({ outcome: 'resolved', by_loop: false });
});

test('once pending has held and cleared, a worker that reported waiting has failed like any other', async () => {
  const project = todoLoop(['a'], {
    worker: `touch running; ${report({ outcome: 'waiting' })}`,
    pending: 'rm running 2>/dev/null',
  });
  expect((await project.run()).targets.a).toMatchObject({ status: 'stuck', attempts: 3, symptom: 'still present' });
});

test('a run that only gave a verdict is kept, and an idle one is not', async () => {
  const project = todoLoop(['a'], { worker: `${FIX}; touch checking`, pending: 'test -e checking', max_rounds: 1 });
  await project.run();
  await project.sh('rm checking');
  for (let runs = 0; runs < 3; runs++) await project.run();
  expect((await project.sh('ls .loop/todo/runs')).split('\n')).toHaveLength(3);
});
