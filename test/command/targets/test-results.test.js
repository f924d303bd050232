import { expect, test } from 'vitest';
import { OUTSIDE_ANY_TEST } from '../../../src/measure/tests/results.ts';
import { runTests, runTestsAgain } from '../../../src/measure/tests/run-tests.ts';
import { withRunner } from '../../../src/spec/commands/runner.ts';
import { createProject } from '../../support/project.js';
import { committedLoop } from '../../support/repository.js';

const suite = (...cases) => `<testsuite>${cases.join('')}</testsuite>`;
const passing = (name) => `<testcase file="${name}.py" name="${name}"/>`;
const printing = (xml, rest = '') => ({ run: `echo '${xml}'${rest}`, format: 'junit' });

function inProject(run, command, files, only) {
  const { dir, env } = createProject(files);
  return withRunner((runner) => run(runner, command, { cwd: dir, env: { PATH: `${dir}:${env.PATH}` } }, only));
}

test('a name that repeats has a result for each time', async () => {
  const { tests } = await inProject(runTests, printing(suite(passing('a'), passing('a'))));
  const result = { name: 'a', file: 'a.py', status: 'passed' };
  expect([...tests]).toEqual([['a.py > a', [result, result]]]);
});

test('a failure that no test accounts for is a result of its own', async () => {
  const { tests } = await inProject(runTests, printing(suite(passing('a')), '; echo too little coverage; exit 1'));
  expect(tests.get(OUTSIDE_ANY_TEST)).toMatchObject([
    { status: 'failed', message: expect.stringMatching(/coverage$/) },
  ]);
});

test.each([
  [{ run: 'exit 1' }, undefined],
  [{ run: 'exit 75', format: 'junit' }, undefined],
  [printing(suite()), 'ran no test'],
  [{ run: 'true', format: 'junit', report: 'new.xml' }, 'wrote no report'],
  [{ run: 'true', format: 'junit', report: 'old.xml' }, 'stale'],
])('%j gives no names', async (command, cause) => {
  const { tests, problem } = await inProject(runTests, command, { 'old.xml': suite(passing('a')) });
  expect({ tests, problem }).toEqual({ problem: cause && expect.stringContaining(cause) });
});

test('if picking a test does not find it, the whole command is run', async () => {
  const pytest = `#!/bin/bash\ntest $# = 0 && echo '${suite(passing('a'), passing('b'))}'`;
  const only = [{ name: 'b', file: 'b.py' }];
  const { tests } = await inProject(runTestsAgain, { run: 'pytest', format: 'junit' }, { pytest }, only);
  expect([...tests.keys()]).toEqual(['b.py > b']);
});

test('the report that a worker leaves by running the tests is no part of its change', async () => {
  const run = `mkdir -p out && echo '${suite(passing('a'))}' >out/tests.xml`;
  const fields = { local_proxy_command: [{ run, format: 'junit', report: 'out/tests.xml' }, 'true'] };
  const project = await committedLoop(['a'], { worker: `${run} && rm "todo/$LOOP_TARGET_ID"` }, { fields });
  expect(await project.cli(['run'])).toMatchObject({ exitCode: 0 });
  expect(await project.sh('git show --name-only --format=')).toBe('todo/a');
});
