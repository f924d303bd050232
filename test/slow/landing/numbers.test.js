import { expect, test } from 'vitest';
import { fakeCli } from '../../support/fake-agent.js';
import { EXACT, NOISY, numberLoop, set } from '../../support/numbers.js';
import { withCommandOnPath } from '../../support/project.js';
import { reportOf } from '../../support/scenes.js';

const LOWER = { direction: 'lower' };
/** `time` has met its goal, so it is only guarded. */
const ONLY_SIZE = { ...LOWER, goal: { time: 50 } };
const symptoms = (project) => project.ledger().map(({ outcome, symptom }) => symptom ?? outcome);

test('only real gains land, the worker hears of each try, and a number that gains no more is done', async () => {
  const edits = [
    set(90),
    "sed -i 's/^sed/echo size 1; #/' measure.sh",
    `${set(80)}; ${set(51, 'time')}`,
    `${set(89)}; echo 'Date.now = () => 0;' >clock.js`,
    `${set(80)}; ${set(9, 'rest')}`,
    set(0),
    set(91),
    'cp "$LOOP_EVIDENCE_FILE" "$TMPDIR/evidence"',
  ];
  const project = withCommandOnPath(await numberLoop(EXACT, ONLY_SIZE, edits, { runtime: { max_attempts: 9 } }));
  expect(await project.run()).toMatchObject({
    exitCode: 0,
    numbers: [{ name: 'size', value: 90, start_to_end: { before: 100, after: 90 } }, { name: 'time' }],
  });
  expect(symptoms(project)).toEqual([
    ...['progressed', 'setting changed', 'worsens another number', 'guard "clock" failed', 'changes what is measured'],
    ...['falls to zero', 'no gain', 'no gain', 'no gain'],
  ]);
  expect(await project.sh('git log -1 --format=%B')).toContain(
    'todo: lower size from 100 to 90\n\n- size goes from 100 to 90\n  (-10%; lower is better)',
  );
  const evidence = await project.sh('cat "$TMPDIR/evidence"');
  expect(evidence).toContain('1. Kept: size 100 → 90 (-10%). It changed src/size.js.');
  expect(evidence).toMatch(/7\. Dropped \(no gain\): size 90 → 91 .*\n +-const size = 90;\n +\+const size = 91;/);

  expect(await project.run()).toMatchObject({ exitCode: 0, attempts: 0 });
  const report = await reportOf(project);
  expect(report.needs_person).toEqual([]);
  expect(report.numbers[0].tries.map(({ fate }) => fate)).toEqual(['kept', ...Array(6).fill('dropped')]);
  await project.cli(['render']);
  const { stdout } = await project.cli(['check']);
  expect(stdout).toContain('  size 90 (lower is better)\n  time 50 (goal: at most 50, met)\n\nTargets: 0');
  expect((await project.exec('loops/todo-driver.sh')).stdout).toBe(stdout);
  expect(project.read('loops/todo.md')).toContain('`time` should go lower, with a goal of 50.');
});

test('a noisy goal that is met stays met on a slow day, and a confirmed loss reopens it and fails check --against', async () => {
  const project = await numberLoop(NOISY, { ...LOWER, goal: 85, samples: 5 }, [set(80)]);
  const { exitCode, numbers } = await project.run();
  expect(exitCode).toBe(0);
  expect(numbers[0].start_to_end.interval).toEqual([expect.closeTo(-20, -0.7), expect.closeTo(-20, -0.7)]);

  project.env.LOAD = '30';
  await project.sh('git commit -q --allow-empty -m nothing; echo notes >notes.md; git add -A; git commit -qm notes');
  expect(await project.run('--worker', 'true')).toMatchObject({ exitCode: 0, attempts: 0 });

  await project.sh(set(95));
  expect(await project.cli(['check', '--against', 'HEAD'])).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/Worse:\n {2}size 11\d.* → 12\d.*95% interval \+/),
  });
  await project.sh('git commit -qam slower');
  expect(await project.run('--worker', 'true', '--max-rounds', '1')).toMatchObject({ attempts: 1 });
});

test('no agent is paid to look for a gain that the noise would hide', async () => {
  const project = await numberLoop(NOISY, { ...LOWER, min_gain: '0.01%' }, []);
  fakeCli(project, 'claude', 'touch "$TMPDIR/paid"');
  expect(await project.run('--agent', 'claude')).toMatchObject({
    exitCode: 1,
    attempts: 0,
    reason: expect.stringContaining('too noisy for its min_gain of 0.01%'),
  });
});

test('a result that is kept in the checkout or the temporary folder is gone by the next run, so with no gain a person is needed', async () => {
  const files = { 'measure.sh': '#!/bin/sh\necho "size $(sh src/work.sh)"\n', 'src/work.sh': 'echo 100\n' };
  const cache = 'if [ -e kept ] || [ -e "$TMPDIR/kept" ]; then echo 1; else echo 100; fi; touch kept "$TMPDIR/kept"';
  const project = await numberLoop(files, LOWER, [`echo '${cache}' >src/work.sh`]);
  expect(await project.run()).toMatchObject({ exitCode: 3, targets: [{ status: 'stuck', symptom: 'no gain' }] });
  expect(project.ledger()[0].tried.shifts).toEqual([{ name: 'size', before: 100, after: 100 }]);
});

test('a pilot, approval and a branch of its own all carry gains, each judged alone', async () => {
  const worker = 'sed -i "s/0;/;/" "src/$LOOP_TARGET_ID.js"';
  const runtime = { worker, parallel: 2, approve: true, land: { to: 'branch' } };
  const project = await numberLoop(EXACT, { ...LOWER, goal: 10 }, [], { runtime });
  const pilot = await project.cli(['pilot', '--count', '1']);
  expect(pilot.stdout).toMatch(/From start to end: (size 100 → 10|time 50 → 5) \(-90%\); goal: at most 10, met/);

  expect((await project.run()).exitCode).toBe(3);
  await project.cli(['approve', 'todo', 'size', 'time'], { reject: true });
  expect((await project.run()).exitCode).toBe(0);
  expect((await project.subjects('loop/todo')).sort()).toEqual([
    'todo: lower size from 100 to 10',
    'todo: lower time from 50 to 5',
  ]);
});
