import { expect, test } from 'vitest';
import { byTarget, eachTarget, ending, MEND, markedLoop } from '../../support/marked-files.js';
import { until } from '../../support/project.js';

const ROUTES = { a: 'app/(auth)/page.tsx', b: 'app/[id]/page.tsx', c: 'app/[...slug]/(.)view/page.tsx' };
const protect = ['app/(auth)/', 'app/[id]/', 'app/[...slug]/(.)view/*.tsx'];
const files = Object.fromEntries(Object.values(ROUTES).map((path) => [path, '']));

test('parentheses and brackets in a protected name are matched', async () => {
  const edits = Object.entries(ROUTES).map(([name, path]) => [name, `echo x >'${path}'`]);
  const worker = `${MEND}; ${byTarget(Object.fromEntries(edits))}`;
  const project = await markedLoop(Object.keys(ROUTES), { worker, protect }, { files });
  expect(Object.values(eachTarget(await project.runOnce(), 'symptom'))).toEqual(
    Array(3).fill('protected file changed'),
  );
});

test('so they are without isolation', async () => {
  const worker = `for file in '${Object.values(ROUTES).join("' '")}'; do echo x >"$file"; done`;
  const project = await markedLoop(['a'], { worker, protect, isolation: 'none' }, { files });
  const { exitCode, report } = await project.runOnce();
  expect(exitCode).toBe(3);
  for (const path of Object.values(ROUTES)) expect(report.reason).toContain(path);
});

/** Its discovery lists nothing once `rules` has been emptied. */
const guttingLoop = (runtime, gut = ': >rules') =>
  markedLoop(
    ['a'],
    { worker: `${gut}; echo $$ >~/started; sleep 600`, protect: ['rules'], isolation: 'none', ...runtime },
    { fields: { target_discovery_command: 'grep -rlf rules src || true' }, files: { rules: 'BAD\n' } },
  );

async function cutShort(project, how) {
  const run = project.cli(['run']);
  await until(() => project.noted('started').length > 0);
  if (how.startsWith('SIG')) run.kill(how);
  return run;
}

test.each([
  ['max_duration', { max_duration: '3s' }],
  ['timeout', { timeout: '1s' }],
  ['SIGINT', {}],
  ['SIGKILL', {}],
])('a protected file that is gutted before %s ends the attempt needs a person', async (how, runtime) => {
  const project = await guttingLoop(runtime);
  expect((await cutShort(project, how)).exitCode).not.toBe(0);
  const next = await project.run();
  expect([next.exitCode, project.outcomes('src/a').includes('resolved')], next.stderr).toEqual([3, false]);
  expect(next.stderr).toContain('rules');

  await project.sh('git checkout rules');
  expect(ending(await project.run(['--worker', MEND]))).toBe('done');
});

test.each([
  ['is gutted by a worker that also runs git clean', ': >rules; git clean -fdxq'],
  ['changes its mode', 'chmod +x rules'],
])('a protected file that %s needs a person in the next run too', async (_, worker) => {
  const project = await guttingLoop({ worker });
  expect([(await project.run()).exitCode, (await project.run()).exitCode]).toEqual([3, 3]);
});

test('a person may edit a protected file after an interrupted attempt that left it alone', async () => {
  const project = await guttingLoop({}, 'true');
  await cutShort(project, 'SIGINT');
  project.write('rules', 'BAD\nWORSE\n');
  expect(ending(await project.run(['--worker', MEND]))).toBe('done');
});
