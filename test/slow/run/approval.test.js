import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { drop, findingsLoop, forEachFile } from '../../support/findings.js';
import { FIX, todoLoop } from '../../support/loops.js';
import { committedLoop } from '../../support/repository.js';

const statuses = ({ targets }) => Object.values(targets).map(({ id, status }) => `${id} ${status}`);

test('a change is held until a person answers, outlives its run, and is judged again on the new tip', async () => {
  const worker = `echo "$LOOP_TARGET_ID" >>~/worked; cat "$LOOP_EVIDENCE_FILE" \${LOOP_PATCH_FILE:-} >>~/evidence; ${drop('x')}
create-loop approve todo --all 2>>~/refusals; echo '{"target":"src/a","outcome":"approved"}' >>"$LOOP_STATE_FILE"`;
  const notify = 'echo "$LOOP_TARGET_ID $LOOP_REASON" >>~/notified';
  const project = await findingsLoop(
    { a: 'bad:x', b: 'bad:x', c: 'bad:x', d: 'bad:x' },
    { worker, notify, approve: true, parallel: 4 },
  );
  const first = await project.run();
  expect(first.report).toMatchObject({ exit: 3, reason: '4 targets wait for approval.' });
  expect(await project.subjects()).toEqual([]);
  expect(project.notes('refusals')[0]).toContain('speaks for a person');
  expect((await project.run()).report).toMatchObject({ exit: 3, attempts: 0 });
  expect(project.notes('notified')).toHaveLength(4);

  rmSync(project.path('.loop/todo/runs'), { recursive: true });
  expect((await project.cli(['diff', 'todo', 'src/a'])).stdout).toMatch(/^# held: .*-bad:x/s);
  await project.cli(['approve', 'todo', 'src/a', 'src/c', 'src/d'], { reject: true, env: { USER: 'ada' } });
  await project.cli(['reject', 'todo', 'src/b', '--why', 'Not $(like) that'], { reject: true });
  // The tip moves: c's change now conflicts, and d's breaks the tests.
  project.configure({}, { local_proxy_command: 'grep -q bad src/d' });
  await project.sh("sed -i 's/bad:x/bad:x too/' src/c && git commit -qam moved");

  expect(statuses(await project.run())).toEqual(['src/a resolved', 'src/b waiting', 'src/c waiting', 'src/d stuck']);
  expect(project.notes('worked').slice(4).sort()).toEqual(['src/b', 'src/c']);
  expect(project.notes('evidence').join('\n')).toMatch(
    /rejected the last change\n\nNot \$\(like\) that.*\+\+\+ b\/src\/b/s,
  );
  expect(project.outcomes('src/c')).toEqual(['held', 'notified', 'approved', 'held', 'notified']);
  expect(project.ledger().find(({ outcome }) => outcome === 'approved')).toMatchObject({
    by: 'ada',
    ts: expect.any(String),
  });
});

test('a batch is held by file, what is approved lands as one commit, and an altered patch is not approved', async () => {
  const workers = [{ worker: forEachFile(drop('x', '"$file"')), batch: 'all' }];
  const project = await findingsLoop({ a: 'bad:x', b: 'bad:x', c: 'bad:x' }, { workers, approve: true });
  const { targets } = await project.run();
  expect((await project.cli(['diff'])).stdout.match(/^# held/gm)).toHaveLength(3);
  project.write(targets['src/c'].held, `${project.read(targets['src/c'].held)}\n`);
  expect(await project.cli(['approve', '--all'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('altered'),
  });
  await project.cli(['approve', 'todo', 'src/a', 'src/b'], { reject: true });
  expect(statuses(await project.run())).toEqual(['src/a resolved', 'src/b resolved', 'src/c waiting']);
  expect(await project.subjects()).toEqual(['todo: fix 2 findings in 2 targets']);
});

test.each(['none', 'worktree'])('with isolation: %s, steps go on from an approve step', async (isolation) => {
  const steps = [
    { run: 'echo before >>~/steps; echo made | tee made', save: 'word' },
    { approve: 'Remove {{target.id}}?' },
    { run: `echo "$LOOP_VAR_WORD $(cat made)" >>~/steps; ${FIX}` },
  ];
  const project = await committedLoop(['a'], { isolation, steps });
  expect((await project.run()).report).toMatchObject({
    exit: 3,
    targets: [{ status: 'waiting', reason: 'It waits for approval: Remove a?' }],
  });
  rmSync(project.path('.loop/todo/runs'), { recursive: true });
  await project.cli(['approve', 'todo', 'a'], { reject: true });
  expect((await project.run()).exitCode).toBe(0);
  expect(await project.sh('cat ~/steps made')).toBe('before\nmade made\nmade');
});

test('reset --all takes what needs a person, and its note reaches the next attempt', async () => {
  const project = todoLoop(
    ['a', 'b'],
    { worker: 'grep -q "try this" "$LOOP_EVIDENCE_FILE" && rm todo/a' },
    { fail_condition_rule: { threshold: 1 } },
  );
  await project.run(['--only', 'a']);
  expect((await project.cli(['reset', 'todo'])).exitCode).toBe(2);
  expect((await project.cli(['reset', 'todo', '--all', '--why', 'try this'])).stdout).toBe('a has a new start.');
  expect((await project.run(['--only', 'a'])).exitCode).toBe(0);
});

test('a target waits for those that it depends on, and is blocked behind one that needs a person', async () => {
  const needs = { a: ['b', 'gone'], b: 'c', c: [], d: ['stuck'], stuck: [], x: ['y'], y: ['x'] };
  const worker = `echo "$LOOP_TARGET_ID" >>attempts; test "$LOOP_TARGET_ID" != stuck && ${FIX}`;
  const fields = {
    target_discovery_command: 'cat todo/*',
    target_identity_key: 'id',
    fail_condition_rule: { threshold: 1 },
  };
  const project = todoLoop([], { worker, depends_on: 'needs' }, fields);
  for (const [id, ids] of Object.entries(needs)) project.write(`todo/${id}`, JSON.stringify({ id, needs: ids }));
  expect((await project.run(['--only', 'a'])).report).toMatchObject({ exit: 4, attempts: 0 });
  const { targets } = await project.run();
  expect(project.lines('attempts')).toEqual(['c', 'stuck', 'b', 'a']);
  expect(targets.d).toMatchObject({ status: 'blocked', reason: expect.stringContaining('needs a person: stuck') });
  expect(targets.y.reason).toContain('x → y → x');
});

test('on_ok skips the handler of a failure, and validate warns without it', async () => {
  const steps = (more) => [
    { run: `test "$LOOP_TARGET_ID" = a && ${FIX}`, on_fail: 'mend', ...more },
    { id: 'mend', run: `echo "$LOOP_TARGET_ID" >>mended; ${FIX}` },
  ];
  const project = todoLoop(['a', 'b'], { steps: steps({ on_ok: 'end' }) });
  expect((await project.run()).stderr).not.toContain('also runs');
  expect(project.lines('mended')).toEqual(['b']);

  project.configure({
    isolation: 'scratch',
    steps: [...steps(), { repeat: { count: 1001, do: [{ approve: 'Go?' }] } }],
  });
  const { all } = await project.cli(['validate', 'loops/todo.loop.yaml']);
  for (const text of ['also runs after a success', '1,001 items', 'cannot go with isolation: scratch'])
    expect(all).toContain(text);
});
