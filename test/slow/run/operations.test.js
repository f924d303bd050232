import { expect, test } from 'vitest';
import { FIX, NOTE, report, todoLoop } from '../../support/loops.js';
import { MEND, markedLoop } from '../../support/marked-files.js';

const NOTIFY = `echo "$LOOP_STATUS $LOOP_TARGET_ID: $(xargs -0 <"$LOOP_BATCH_IDS")" >>notices`;
const REFUSED = `{ echo 'curl: (7) Failed to connect to api port 443'; exit 7; }`;
const statuses = ({ report: { targets } }) => targets.map(({ status }) => status).join(' ');

/** Fails the next `times` times that it runs after the file `down` is made. */
const downFor = (times) => `{ [ ! -e down ] || { echo >>down; [ "$(wc -l <down)" -gt ${times} ]; }; }`;

test('no attempt starts while health fails, and the failure that it follows does not count', async () => {
  const worker = `${NOTE}; [ -e down ] || { touch down; exit 1; }; ${FIX}`;
  const project = todoLoop(['a', 'b'], { worker, health: downFor(4), max_rounds: 2 });
  const { exitCode, stderr } = await project.run();
  expect([exitCode, project.lines('attempts')], stderr).toEqual([0, ['a', 'b', 'a']]);
  expect(project.outcomes('a')).toEqual(['infra', 'resolved']);
  expect(stderr).toContain('An outage, so no attempt starts for now: health fails');
});

test('while health fails, neither a silent failure nor a failing verify counts', async () => {
  const worker = `[ "$LOOP_TARGET_ID" = b ] || ${FIX}; [ "$LOOP_TARGET_ID" = a ] || touch down`;
  const project = todoLoop(['a', 'b'], { worker, health: 'test ! -e down' });
  project.configure({ verify: '[ "$LOOP_TARGET_ID" = b ] || test ! -e down' });
  expect(statuses(await project.run(['--once']))).toBe('waiting open');
  expect(project.outcomes('b')).toEqual(['infra']);
});

test('a long outage ends the run, and a person is told once', async () => {
  const project = todoLoop(['a', 'b'], { worker: NOTE, health: 'false', notify: NOTIFY });
  expect((await project.run()).report).toMatchObject({
    exit: 3,
    attempts: 0,
    reason: expect.stringContaining('outage'),
  });
  expect(project.lines('notices')).toEqual(['outage a: a b']);
});

test('under cron, an outage is counted from run to run, and a person is told once', async () => {
  const project = todoLoop(['a'], { worker: FIX, health: 'test -e up', notify: NOTIFY });
  project.write('.loop/todo/outage.json', '8');
  const exits = [];
  for (const _ of [9, 10, 11]) exits.push((await project.run(['--once'])).exitCode);
  expect([exits, project.lines('notices')]).toEqual([[4, 3, 3], ['outage a: a']]);
  project.write('up', '');
  expect([(await project.run(['--once'])).exitCode, project.exists('.loop/todo/outage.json')]).toEqual([0, false]);
});

test('a discovery that fails while health does is tried again', async () => {
  const fields = { target_discovery_command: 'test -e up && ls todo' };
  const project = todoLoop(['a'], { worker: FIX, health: 'test -e up || { touch up; false; }' }, fields);
  expect((await project.run()).report).toMatchObject({ exit: 0, attempts: 1 });
});

test('a blocker that cannot reach its service lets no worker through', async () => {
  const human_only_blockers = [{ reason: 'A refund', when: REFUSED }];
  const project = todoLoop(['a'], { worker: FIX }, { human_only_blockers });
  expect((await project.run(['--once'])).targets.a).toMatchObject({ status: 'waiting', attempts: 0 });
});

test.each([
  ['a command', (run) => ({ worker: run })],
  ['steps', (run) => ({ steps: [{ run }] })],
])('with no key set, %s that cannot connect for one target after another has met an outage', async (_, runtime) => {
  const project = todoLoop([...'abcdef'], runtime(`${downFor(5)} || ${REFUSED}; ${FIX}`));
  project.write('down', '');
  expect((await project.run()).report).toMatchObject({ exit: 0, attempts: 11 });
  expect(project.ledger().filter(({ outcome }) => outcome === 'failed')).toEqual([]);
});

test('a batch that meets an outage is not split down to every target', async () => {
  const worker = `${downFor(5)} || ${REFUSED}; cd todo; xargs -0 rm <"$LOOP_BATCH_IDS"`;
  const project = todoLoop([...'abcdefgh'], { workers: [{ worker, batch: 'all' }] });
  project.write('down', '');
  expect((await project.run()).report).toMatchObject({ exit: 0, attempts: 6 });
  expect(project.ledger().filter(({ outcome }) => outcome === 'failed')).toEqual([]);
});

test('targets that always get a 503 hold up no other, end stuck, are told of once, and are reset together', async () => {
  const worker = `case $LOOP_TARGET_ID in [ab]) echo HTTP 503; exit 1 ;; c) echo no key; exit 1 ;; esac; ${FIX}`;
  const project = todoLoop([...'abcd'], { worker, notify: NOTIFY });
  expect(statuses(await project.run())).toBe('stuck stuck stuck resolved');
  expect(project.lines('notices')).toEqual(['stuck a: a b', 'stuck c: c']);

  const typo = await project.cli(['reset', 'todo', '--symptom', '504']);
  expect([typo.exitCode, typo.stderr]).toEqual([2, expect.stringContaining('HTTP 503\n  no key')]);
  const { stdout } = await project.cli(['reset', 'todo', '--symptom', 'http 503']);
  expect(stdout).toBe('a has a new start.\nb has a new start.');
});

test('a target that joins a known cause waits a day for its notification', async () => {
  const project = todoLoop(['a'], { worker: report({ outcome: 'blocked', reason: 'No key.' }), notify: NOTIFY });
  await project.run();
  project.write('todo/b', '');
  await project.run();
  expect(project.lines('notices')).toEqual(['blocked a: a']);
  const ledger = '.loop/todo/ledger.jsonl';
  project.write(ledger, project.read(ledger).replaceAll(/"ts":"\d+/g, '"ts":"2001'));
  await project.run();
  expect(project.lines('notices')).toEqual(['blocked a: a', 'blocked b: b']);
});

test('work that is not safe to repeat gets one attempt, however that ends, until a person resets it', async () => {
  const endings = `case $LOOP_TARGET_ID in a) exit 1 ;; b) echo broken setup; exit 75 ;; c) ${report({ outcome: 'waiting' })} ;; d) ${FIX} ;; esac`;
  const project = todoLoop([...'abcde'], { worker: `${NOTE}; ${endings}`, safe_to_repeat: false });
  expect(statuses(await project.run())).toBe('blocked blocked blocked resolved blocked');
  project.write('todo/d', '');
  await project.cli(['reset', 'todo', 'a']);
  expect(statuses(await project.run())).toBe('blocked blocked blocked blocked blocked');
  expect(project.lines('attempts').join('')).toBe('abcdea');
});

test('a set-up that fails does not use up the one attempt', async () => {
  const project = await markedLoop(['a'], {
    worker: MEND,
    isolation: 'scratch',
    setup: 'false',
    safe_to_repeat: false,
  });
  expect((await project.runOnce()).exitCode).toBe(1);
  expect(project.ledger().map(({ outcome }) => outcome)).toEqual(['started', 'infra']);
});

test('a failed batch is not split if the work is not safe to repeat', async () => {
  const workers = [{ worker: 'echo x >>attempts; rm todo/a; exit 1', batch: 'all' }];
  const project = todoLoop([...'abc'], { workers, safe_to_repeat: false });
  expect(statuses(await project.run())).toBe('resolved blocked blocked');
  expect(project.lines('attempts')).toEqual(['x']);
});

test('the ledger alone keeps interrupted work from being repeated', async () => {
  const project = todoLoop(['a'], { worker: `${NOTE}; cp "$LOOP_STATE_FILE" during`, safe_to_repeat: false });
  await project.run();
  await project.sh('rm -r .loop/todo/runs; mv during .loop/todo/ledger.jsonl');
  expect((await project.run()).targets.a).toMatchObject({ status: 'blocked', symptom: 'interrupted', attempts: 0 });
});

test('rate holds among parallel attempts, and from one run to the next', async () => {
  const project = todoLoop([...'abc'], { worker: FIX, parallel: 3, rate: '2/s' });
  await project.run();
  project.configure({ rate: '2/h', max_duration: '1s' });
  project.write('todo/d', '');
  expect((await project.run()).report).toMatchObject({ exit: 4, attempts: 0 });
  const starts = (await project.sh(`jq 'select(.type == "attempt_started").at' .loop/todo/runs/*/journal.jsonl`)).split(
    '\n',
  );
  expect(starts[2] - starts[0]).toBeGreaterThan(900);
});

test.each([
  ['a result that is not in', { worker: `${FIX}; touch running`, pending: 'test -e running' }, 0, 'waiting'],
  ['a worker that says to wait', { worker: report({ outcome: 'waiting' }) }, 0, 'waiting'],
  ['a failure', { worker: 'false' }, 4, 'open'],
  ['an outage', { worker: 'exit 75' }, 4, 'open'],
  ['a block', { worker: report({ outcome: 'blocked' }) }, 3, 'blocked'],
])('--once makes one pass and waits for nothing, after %s', async (_, runtime, exit, status) => {
  const project = todoLoop(['a'], { ...runtime, backoff: '10m' });
  expect((await project.run(['--once'])).report).toMatchObject({ exit, attempts: 1, targets: [{ status }] });
});

test.each([
  ['scratch', { worker: 'echo sent >>~/sent; cat queue.db' }],
  ['worktree', { steps: [{ run: 'echo sent >>~/sent' }, { run: './send.sh' }] }],
])('with %s, no worker starts in a checkout that lacks an ignored file which it names', async (isolation, runtime) => {
  const fields = { target_discovery_command: 'ls todo # queue.db' };
  const project = todoLoop(['a'], { ...runtime, isolation, sandbox: 'none' }, fields);
  project.write('.gitignore', '*.db\n');
  project.write('send.sh', '#!/bin/sh\ncat queue.db optional.db\n');
  await project.sh('touch queue.db optional.db; git init -q && git add -A && git commit -qm start');
  const { exitCode, stderr } = await project.run();
  expect([exitCode, project.exists('../home/sent')]).toEqual([1, false]);
  expect(stderr).toMatch(/The worker names queue.db, which git ignores.*copy: \[queue.db\].*isolation: none/s);
});
