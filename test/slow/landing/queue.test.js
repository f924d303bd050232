import { expect, test } from 'vitest';
import { drop, findingsLoop } from '../../support/findings.js';
import { until } from '../../support/project.js';

const files = (amount) => Object.fromEntries(Array.from({ length: amount }, (_, n) => [`f${n + 10}`, 'bad:x']));

test('changes that are ready together share one run of the tests, and a bad one is found among them', async () => {
  const meet = 'touch ~/at-${LOOP_TARGET_ID#*/}; until [ $(ls ~/at-* | wc -l) = 4 ]; do sleep 0.05; done';
  const worker = `${meet}; ${drop('x')}; [ $LOOP_TARGET_ID != src/f12 ] || echo crash >>src/f12`;
  const project = await findingsLoop(files(4), { worker, parallel: 4 });
  const { targets } = await project.run();
  expect((await project.subjects()).sort()).toEqual(['f10', 'f11', 'f13'].map((name) => `todo: fix src/${name}`));
  expect(targets['src/f12']).toMatchObject({ status: 'stuck', symptom: 'the tests failed' });
  expect(project.read(targets['src/f12'].log)).toMatch(/src\/f12:crash\n$/);
  expect(await project.sh('git log --format= --name-only -3 | wc -l')).toBe('3');
});

test('the file that a failure names is tried first, and is not blamed if it is innocent', async () => {
  const workers = [{ worker: `${drop('x', 'src/*')}; echo crash >>src/f13`, batch: 'all' }];
  const runsWhenNaming = async (name) => {
    const local_proxy_command = `echo run >>~/tests; ! grep -rq crash src || { echo "not ok: ${name}"; false; }`;
    const project = await findingsLoop(files(16), { workers }, { local_proxy_command });
    const { report } = await project.run(['--max-rounds', '1']);
    expect(report.targets.flatMap(({ id, commit }) => (commit ? [] : id))).toEqual(['src/f13']);
    return project.notes('tests').length;
  };
  // The base, the batch, the batch without it, and one more on each side of its change.
  expect(await runsWhenNaming('f13.test')).toBe(5);
  expect(await runsWhenNaming('f20.test')).toBeGreaterThan(5);
});

test("a target that another's fix removed gets no attempt, and is credited", async () => {
  const project = await findingsLoop(files(3), { worker: drop('x', 'src/*') });
  const { report } = await project.run();
  const commit = await project.sh('git rev-parse HEAD');
  expect(report).toMatchObject({
    exit: 0,
    attempts: 1,
    targets: Array(3).fill({ status: 'resolved', by_loop: true, commit }),
  });
  // The project and the checkout at the start, then the change. Its discovery and its tests serve the end of the run too.
  expect([project.notes('lints').length, project.notes('tests').length]).toEqual([3, 2]);
});

test('a test that fails once is named as flaky, and the change lands', async () => {
  const local_proxy_command = 'echo run >>~/tests; [ $(wc -l <~/tests) != 2 ] || { echo "not ok: timing"; false; }';
  const project = await findingsLoop(files(1), { worker: drop('x') }, { local_proxy_command });
  const { report } = await project.run();
  expect([report.exit, report.attempts]).toEqual([0, 1]);
  expect(report.warnings).toEqual([expect.stringMatching(/flaky.*src\/f10.*not ok: timing/s)]);
});

test.each(['SIGKILL', 'SIGINT'])('a finished batch is not made again after %s', async (signal) => {
  const local_proxy_command = 'grep -q bad src/f10 || [ -e ~/go ] || { touch ~/../project/testing; sleep 300; }';
  const workers = [{ worker: `echo run >>~/works; ${drop('x', 'src/*')}`, batch: 'all' }];
  const project = await findingsLoop(files(3), { workers }, { local_proxy_command });
  const first = project.cli(['run']);
  await until(() => project.exists('testing'));
  first.kill(signal);
  await first;
  await project.sh('touch ~/go');
  expect((await project.run()).report).toMatchObject({ exit: 0, targets: Array(3).fill({ by_loop: true }) });
  expect([project.notes('works').length, await project.subjects()]).toEqual([1, ['todo: fix 3 findings in 3 targets']]);
  expect(project.exists('.loop/todo/changes.git')).toBe(false);
});

test('a target that a change removes on the side must pass verify too', async () => {
  const project = await findingsLoop(files(2), {
    worker: `${drop('x')}; rm src/f11`,
    verify: 'test -e "$LOOP_TARGET_ID"',
  });
  const { targets } = await project.run(['--only', 'src/f10']);
  expect(targets['src/f10'].reason).toContain('verify exited 1. That was for src/f11, which it also removes.');
  expect(await project.subjects()).toEqual([]);
});
