import { expect, test } from 'vitest';
import { FIX, NOTE, report, todoLoop } from '../../support/loops.js';

const LEDGER = '.loop/todo/ledger.jsonl';
const rows = (...list) => list.map((row) => `${JSON.stringify(row)}\n`).join('');

test('failures add up across runs, and reset gives a new start', async () => {
  const project = todoLoop(['a'], { worker: 'echo "$LOOP_ATTEMPT" >>attempts; false' });
  const exits = [];
  for (const _ of [1, 2, 3, 4]) exits.push((await project.run(['--max-rounds', '1'])).exitCode);
  expect(exits).toEqual([4, 4, 3, 3]);
  expect(project.lines('attempts')).toEqual(['1', '2', '3']);

  const typo = await project.cli(['reset', 'todo', 'a', 'aa']);
  expect([typo.exitCode, project.outcomes('a').includes('reset')]).toEqual([2, false]);
  expect(typo.stderr).toContain('Did you mean "a"?');
  expect((await project.cli(['reset', 'todo', 'a'])).exitCode).toBe(0);
  expect((await project.run(['--worker', FIX])).exitCode).toBe(0);
});

test('max_attempts caps a target whose symptom is never the same', async () => {
  const project = todoLoop(['a'], { worker: 'echo "error $LOOP_ATTEMPT"; false', max_attempts: 5 });
  expect((await project.run()).targets.a).toMatchObject({ status: 'stuck', attempts: 5 });
});

test('group_by may name a field of the record', async () => {
  const project = todoLoop(
    [],
    { worker: '[ "$LOOP_ATTEMPT" != 2 ] || echo new >sha' },
    {
      target_discovery_command: `jq -cR '{id: 1, sha: .}' sha`,
      target_identity_key: 'id',
      fail_condition_rule: { threshold: 2, group_by: ['target', 'sha'] },
    },
  );
  project.write('sha', 'old\n');
  await project.run();
  expect(project.ledger().map((row) => row.sha)).toEqual(['old', 'new', 'new']);
});

test('a worker that reports blocked is tried once and announced once', async () => {
  const project = todoLoop(['a', 'b'], {
    worker: `${NOTE}; if [ "$LOOP_TARGET_ID" = a ]; then ${report({ outcome: 'blocked', reason: 'needs a key' })}; else ${FIX}; fi`,
    notify: 'echo "$LOOP_TARGET_ID $LOOP_STATUS $LOOP_REASON" >>notices',
  });
  const { exitCode, stdout } = await project.cli(['run']);
  expect(exitCode).toBe(3);
  expect(stdout).toContain(
    'Fixed 1: b\nNeeds a person, 1:\n  a  blocked\n    needs a key\nTo have one tried again: create-loop reset todo a',
  );
  expect((await project.run()).exitCode).toBe(3);
  expect(project.lines('attempts')).toEqual(['a', 'b']);
  expect(project.lines('notices')).toEqual(['a blocked needs a key']);
});

test("a blocker's when keeps a target from the worker for as long as it holds", async () => {
  const human_only_blockers = ['Prose alone', { reason: 'On hold', when: 'test -e "hold-$LOOP_TARGET_ID"' }];
  const project = todoLoop(['a', 'b'], { worker: FIX }, { human_only_blockers });
  project.write('hold-a', '');
  expect((await project.run()).targets.a).toMatchObject({ status: 'blocked', reason: 'On hold', attempts: 0 });
  await project.sh('rm hold-a');
  expect((await project.run()).targets.a.status).toBe('resolved');
});

test('a fix that keeps coming undone ends up stuck', async () => {
  const project = todoLoop(['a'], { worker: FIX });
  const exits = [];
  for (const _ of [1, 2, 3, 4]) {
    project.write('todo/a', '');
    exits.push((await project.run()).exitCode);
  }
  expect(exits).toEqual([0, 0, 0, 3]);
  expect(project.ledger().at(-1)).toMatchObject({ outcome: 'relapsed', symptom: 'came back' });
});

test.each([
  ['after the window', '48h', '2020-01-01T00:00:00Z'],
  ['with the window off', '0s', new Date().toISOString()],
])('a return %s is a new start', async (_, relapse_window, ts) => {
  const project = todoLoop(['a'], { worker: FIX, relapse_window });
  project.write(LEDGER, rows({ ts, target: 'a', outcome: 'resolved' }));
  await project.run();
  expect(project.outcomes('a')).toEqual(['resolved', 'reset', 'resolved']);
});

test('rows that a worker appends count like any other', async () => {
  const project = todoLoop(['a', 'b'], {
    worker: `${NOTE}; ${FIX}; echo '{"line":"b","outcome":"blocked"}' >>"$LOOP_STATE_FILE"`,
  });
  expect((await project.run()).targets.b.status).toBe('blocked');
  expect(project.lines('attempts')).toEqual(['a']);
});

test('a torn last line gives a warning and does not swallow the next row', async () => {
  const project = todoLoop(['a'], { worker: 'false' });
  project.write(LEDGER, `${rows({ target: 'a', symptom: 'exit 1' })}{"target":"a","outc`);
  const { targets, stderr } = await project.run();
  expect(stderr).toContain('line 2');
  expect(targets.a).toMatchObject({ status: 'stuck', attempts: 2 });
  expect(JSON.parse(project.lines(LEDGER)[2])).toMatchObject({ target: 'a', outcome: 'failed' });
});

test.each([['git clean -fdxq'], [': >"$LOOP_STATE_FILE"'], ['sed -i.bak 1d "$LOOP_STATE_FILE"']])(
  'a worker that runs %s does not reset a count',
  async (command) => {
    const project = todoLoop(['a'], { worker: `${command}; echo broken; false` });
    await project.sh('git init -q && git add -A && git commit -qm start');
    await project.run(['--max-rounds', '1']);
    expect((await project.run()).targets.a).toMatchObject({ status: 'stuck', attempts: 2 });
    expect(project.outcomes('a')).toEqual(['failed', 'failed', 'failed']);
    expect(project.lines('.audit/todo.tsv')).toHaveLength(4);
    expect(await project.sh('git status --porcelain')).toBe('?? .audit/');
  },
);

test('workers that delete the state folder over and over neither end the run nor lose a failure', async () => {
  const ids = [...'abcdef'];
  const worker = 'for _ in $(seq 40); do echo deleting; rm -rf .loop 2>/dev/null; done; echo broken; false';
  const project = todoLoop(ids, { worker, parallel: 3 });
  const { exitCode, stderr } = await project.run();
  expect(exitCode, stderr).toBe(3);
  expect(ids.map(project.outcomes)).toEqual(ids.map(() => ['failed', 'failed', 'failed']));
  expect(project.read('.loop/.gitignore')).toBe('*\n');
});
