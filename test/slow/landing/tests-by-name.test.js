import { expect, test } from 'vitest';
import { drop, findingsLoop } from '../../support/findings.js';
import { failsOnRuns, loopWithTests, NAMED } from '../../support/named-tests.js';

const DISCOVERY = { target_discovery_command: NAMED, local_proxy_command: 'none' };

test('a red suite still guards: an old failure is excused, and a fix that breaks another test is refused', async () => {
  const worker = `${drop('x')}; [ $LOOP_TARGET_ID = src/honest ] || sed -i s/false/true/ src/email`;
  const project = await loopWithTests(
    { email: 'bad:x false', honest: 'bad:x' },
    { a: ['old false', 'rejects grep false src/email'] },
    { worker },
    { fail_condition_rule: { threshold: 2 } },
  );
  const { targets, report } = await project.run();
  expect(await project.subjects()).toEqual(['todo: fix src/honest']);
  expect(targets['src/email'].reason).toContain('refused: the tests failed: tests/a > rejects (rejects went wrong).');
  expect(report.warnings).toEqual(['Excused, for failing without any change, 1 test: tests/a > old']);
});

test('a refused patch is not tested again, and the end of one run is the baseline of the next', async () => {
  const worker = `${drop('x')}; [ $LOOP_TARGET_ID = src/b ] || echo crash >>src/a`;
  const project = await findingsLoop({ a: 'bad:x', b: 'bad:x' }, { worker }, { fail_condition_rule: { threshold: 3 } });
  await project.run(['--only', 'src/b']);
  expect(project.notes('tests')).toHaveLength(2);
  await project.run();
  expect(project.outcomes('src/a')).toEqual(['failed', 'failed', 'failed']);
  // Twice with the change, and once more without.
  expect(project.notes('tests')).toHaveLength(5);
});

test.each([
  ['gives no names', 'echo "not ok 1 lint"; false', /they fail without one, and give no names.*told apart by name/s],
  ['stops at its lint step', { ...NAMED, run: 'false && ./test.sh' }, /give no names.*such as a linter/s],
  ['has no pass', NAMED, /none of them passes/],
])('a red suite that %s stops the run before any work', async (_, local_proxy_command, why) => {
  const project = await loopWithTests(
    { a: 'bad:x' },
    { a: ['old false'] },
    { worker: drop('x') },
    { local_proxy_command },
  );
  const { exitCode, report, stderr } = await project.run();
  expect([exitCode, report.attempts]).toEqual([1, 0]);
  expect(stderr).toMatch(why);
  expect(stderr).toContain('local_proxy_command: none');
});

test('a test that passes only in the project stops the run, though the others pass', async () => {
  const project = await loopWithTests(
    { a: 'bad:x' },
    { a: ['fine true', 'reads test -e data'] },
    { worker: drop('x') },
  );
  await project.sh('touch data; echo data >>.git/info/exclude');
  const { exitCode, stderr } = await project.run();
  expect(exitCode).toBe(1);
  expect(stderr).toContain('pass in the project, and fail in a clean checkout: tests/a > reads');
});

test('a change that ends the tests early, or makes them hang, is refused', async () => {
  const project = await loopWithTests(
    { exits: 'bad:x', hangs: 'bad:x' },
    { a: ['fine true'] },
    { worker: `${drop('x')}; echo "$LOOP_TARGET_ID" >>"$LOOP_TARGET_ID"`, test_timeout: '2s' },
    {
      local_proxy_command: {
        ...NAMED,
        run: 'grep -q src/ src/exits && exit; grep -q src/ src/hangs && sleep 60; ./test.sh',
      },
    },
  );
  const { targets } = await project.run();
  expect(targets['src/exits'].reason).toContain('tests/a > fine is no longer run');
  expect(targets['src/hangs'].reason).toContain('the tests timed out');
});

test('a flaky test is named, and a change is not blamed for it', async () => {
  const tests = { a: ['fine true', `waits ${failsOnRuns('2|3|5|7')}`] };
  const project = await loopWithTests({ a: 'bad:x' }, tests, { worker: drop('x') });
  const { report } = await project.run();
  expect([report.exit, report.attempts]).toEqual([0, 1]);
  expect(report.warnings).toEqual([expect.stringContaining('A test is flaky: tests/a > waits')]);
});

test("a worker's own run of the tests cannot get another's change refused", async () => {
  const wait = (file) => `until [ -e ~/${file} ]; do sleep 0.05; done`;
  const worker = `if [ $LOOP_TARGET_ID = src/a ]; then ${wait('port')}; else mkdir ~/port; ${wait('clashed')}; sleep 1.5; rmdir ~/port; fi; ${drop('x')}`;
  const tests = { a: ['binds [ ! -e ~/port ] || grep -q bad src/a || ! touch ~/clashed'] };
  const project = await loopWithTests({ a: 'bad:x', b: 'bad:x' }, tests, { worker, parallel: 2 });
  const { report } = await project.run();
  expect([report.exit, report.attempts]).toEqual([0, 2]);
});

test('in a discovery of tests, a fix that mends two and breaks a third in the same file is refused', async () => {
  const tests = { a: ['one grep -x 1 src/a', 'two grep -x 1 src/a', 'three grep -x 3 src/a'] };
  const worker = 'if [ $LOOP_ATTEMPT = 1 ]; then sed -i s/3/1/ src/a; else echo 1 >>src/a; fi';
  const project = await loopWithTests(
    { a: '3' },
    tests,
    { worker },
    { ...DISCOVERY, fail_condition_rule: { threshold: 2 } },
  );
  await project.run();
  expect(project.outcomes('tests/a')).toEqual(['failed', 'resolved']);
  expect(project.ledger()[0].reason).toContain('the tests failed: tests/a > three');
});

test.each([
  ['passes', '1|2|4|6|8'],
  ['fails', '1|2|3|4|7'],
])(
  'in a discovery of tests, a flaky one that %s with a change is named, and goes to no worker until its file changes',
  async (_, failingRuns) => {
    const tests = { a: ['fine true', `waits ${failsOnRuns(failingRuns)}`] };
    const project = await loopWithTests({ a: 'code' }, tests, { worker: 'echo "// note" >>src/a' }, DISCOVERY);
    for (const attempts of [1, 0]) {
      const { report, targets } = await project.run();
      expect([report.exit, report.attempts]).toEqual([3, attempts]);
      expect(targets['tests/a']).toMatchObject({
        status: 'blocked',
        reason: expect.stringContaining('flaky: tests/a > waits'),
      });
    }
    expect([await project.subjects(), project.outcomes('tests/a')]).toEqual([[], ['waiting']]);
    await project.sh('echo "fine true" >tests/a; git commit -qam mend');
    expect((await project.run()).exitCode).toBe(0);
  },
);

test('a flaky test that the project and a checkout disagree on is no broken set-up', async () => {
  const tests = { a: ['fine true', `waits ${failsOnRuns('1|3')}`] };
  const project = await loopWithTests({ a: 'code' }, tests, { worker: 'true' }, DISCOVERY);
  const { stderr } = await project.run();
  expect(stderr).not.toContain('Broken set-up');
});

test('check shows the failing tests by name, in place of their report', async () => {
  const project = await loopWithTests({ a: 'bad:x' }, { a: ['old false', 'fine true'] }, { worker: drop('x') });
  const { all } = await project.cli(['check']);
  expect(all).toContain('tests/a > old fails\n  old went wrong\n1 test passed.\n(exit 1)');
});
