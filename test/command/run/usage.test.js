import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { FIX, NOTE, todoLoop } from '../../support/loops.js';
import { openTerminal } from '../../support/terminal.js';

test.each([
  [['--max-rounds', 'abc'], {}, 'whole number'],
  [['--max-rounds', '0'], {}, 'whole number'],
  [['--max-rounds', '-1'], {}, 'whole number'],
  [['--parallel', '101'], {}, 'at most 100'],
  [['--frobnicate'], {}, 'unknown option'],
  [['tood'], {}, 'Did you mean "todo"?'],
  [['--worker', ''], {}, 'has no worker'],
  [['--write-mode', 'worker_owned_writes'], { write_mode: 'diagnostic_only' }, 'cannot widen'],
  [[], { write_mode: 'choose_each_run' }, 'Add --write-mode'],
])('run %j with %j is refused, and writes nothing', async (args, fields, message) => {
  const project = todoLoop(['a'], { worker: FIX }, fields);
  const { exitCode, stderr } = await project.cli(['run', ...args]);
  expect(stderr).toContain(message);
  expect(exitCode).toBe(2);
  expect(readdirSync(project.dir)).toEqual(['loops', 'todo']);
});

test.each([
  [{ write_mode: 'diagnostic_only' }, []],
  [{}, ['--write-mode', 'diagnostic_only']],
])('a diagnostic run (%j %j) reports once and leaves the ledger alone', async (fields, args) => {
  const discovery = 'echo {} >>"$LOOP_STATE_FILE"; ls todo';
  const project = todoLoop(['a'], { worker: FIX }, { ...fields, target_discovery_command: discovery });
  const ledger = '{"target":"gone","symptom":"x"}\n';
  project.write('.loop/todo/ledger.jsonl', ledger);
  const { exitCode, report, targets } = await project.run(args);
  expect([exitCode, report.attempts, targets.a.status]).toEqual([0, 0, 'open']);
  expect(project.read('.loop/todo/ledger.jsonl')).toBe(ledger);
  expect(project.lines('.audit/todo.tsv')).toHaveLength(2);
});

test('choose_each_run asks on a terminal', async () => {
  const project = todoLoop(['a'], { worker: FIX }, { write_mode: 'choose_each_run' });
  const terminal = await openTerminal(project, ['run']);
  await terminal.waitFor('May this run change things?');
  await terminal.press('Down', 'Enter');
  expect(await terminal.exitCode()).toBe(0);
  expect(project.exists('todo/a')).toBe(false);
});

test('--only and --state-file narrow a run', async () => {
  const project = todoLoop(['a', 'b'], { worker: FIX });
  const { exitCode, targets, stderr } = await project.run([
    '--only',
    'b',
    '--only',
    'z',
    '--state-file',
    'other.jsonl',
  ]);
  expect([exitCode, Object.keys(targets), project.lines('other.jsonl').length]).toEqual([0, ['b'], 1]);
  expect(stderr).toContain('--only z: discovery does not list');
});

test('a failing local proxy turns exit 0 into exit 1, and no other', async () => {
  const project = todoLoop(['a'], {}, { local_proxy_command: 'echo tests fail; false' });
  expect((await project.run(['--worker', 'true'])).exitCode).toBe(3);
  await project.sh('rm todo/a');
  const { exitCode, stderr } = await project.run(['--worker', FIX]);
  expect(exitCode).toBe(1);
  expect(stderr).toContain('tests fail');
  expect((await project.run(['--worker', FIX, '--skip-local-check'])).exitCode).toBe(0);
});

test('a worker gets its variables, the evidence in order, and the end of the previous failure', async () => {
  const worker = 'env | grep ^LOOP_ | sort >env; cat "$LOOP_TARGET_FILE" "$LOOP_EVIDENCE_FILE" >seen; seq 100; false';
  const evidence_sources = [{ name: 'Log', command: 'echo "log of $LOOP_TARGET_ID"; exit 1' }, 'The diff'];
  const project = todoLoop(['a'], { worker }, { evidence_sources });
  await project.run(['../loops/todo.loop.yaml', '--max-rounds', '2'], {
    cwd: project.path('todo'),
    env: { LOOP_VAR_OUTER: 'x' },
  });
  expect(Object.fromEntries(project.lines('env').map((line) => line.split('=')))).toEqual({
    LOOP_ATTEMPT: '2',
    LOOP_EVIDENCE_FILE: expect.any(String),
    LOOP_RESULT_FILE: expect.any(String),
    LOOP_ROUND: '2',
    LOOP_STATE_FILE: project.path('.loop/todo/ledger.jsonl'),
    LOOP_TARGET_FILE: expect.any(String),
    LOOP_TARGET_ID: 'a',
    LOOP_WRITE_MODE: 'worker_owned_writes',
  });
  expect(project.read('seen')).toMatch(
    /^{"line":"a"}\n## Log\n\nlog of a\n\[exit 1]\n\n## The diff\n.*## Previous failure\n\nSymptom: 100\n61\n.*100\n$/s,
  );
});

test('ids stay text in the shell, the summary and the trail', async () => {
  const hostile = "it's (a*) $(touch marker) <b>&";
  const project = todoLoop([hostile, '=1+1\tx'], { worker: NOTE, verify: 'true' });
  const { stdout } = await project.cli(['run', '--max-rounds', '1']);
  expect(project.lines('attempts').sort()).toEqual(['=1+1\tx', hostile]);
  expect(stdout).toContain(hostile);
  expect(project.exists('marker')).toBe(false);

  const [header, ...trail] = project.lines('.audit/todo.tsv').map((line) => line.split('\t'));
  expect(header).toEqual(['ts', 'phase', 'decision', 'why', 'evidence', 'result']);
  expect(trail).toHaveLength(1);
  expect(trail[0]).toHaveLength(6);
  expect(trail[0][0]).toMatch(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/);
  expect(trail[0].filter((cell) => /^[=+\-@]/.test(cell))).toEqual([]);
});

test('an id past 2^53 reaches the worker exactly', async () => {
  const fields = { target_discovery_command: `echo '[{"id":9007199254740993}]'`, target_identity_key: 'id' };
  const project = todoLoop([], { worker: `${NOTE}; cat "$LOOP_TARGET_FILE" >>attempts` }, fields);
  await project.run(['--max-rounds', '1']);
  expect(project.lines('attempts')).toEqual(['9007199254740993', '{"id":9007199254740993}']);
});
