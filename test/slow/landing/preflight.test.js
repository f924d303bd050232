import { expect, test } from 'vitest';
import { eachTarget, ending, LIST_MARKED, MEND, markedLoop } from '../../support/marked-files.js';

const WORKER = `echo "$LOOP_TARGET_ID" >>~/attempts; ${MEND}`;
const EXCUSED = 'Excused, for failing without any change';
/** A proxy whose test "a" passes if `command` does, beside one that always passes. */
const naming = (command) => ({
  run: `${command} || failure='<failure/>'; echo "<testsuite><testcase name='fine'/><testcase name='a'>$failure</testcase></testsuite>"`,
  format: 'junit',
});

const withProxy = (local_proxy_command, { names = ['a'], runtime, files } = {}) =>
  markedLoop(names, { worker: WORKER, ...runtime }, { fields: { local_proxy_command }, files });

test.each([
  ['cannot start', '.venv/bin/python -m pytest', 'cannot start in a clean checkout', '.venv'],
  ['passes only in the project', 'test -e .env', 'pass in the project', '.env'],
])('a proxy that %s is a broken set-up, and the line that it suggests mends it', async (_, proxy, problem, path) => {
  const ignored = path === '.env' ? { '.env': '' } : { '.venv/bin/python': '#!/bin/sh\n', '.venv/pyvenv.cfg': '' };
  const project = await withProxy(proxy, {
    runtime: { copy: [] },
    files: { '.gitignore': '.venv\n.env\n', ...ignored },
  });
  const { exitCode, stderr } = await project.run();
  expect([exitCode, project.noted('attempts')], stderr).toEqual([1, []]);
  expect(stderr).toContain(problem);
  expect(stderr).toContain(`copy: [${path}]`);

  project.configure({ copy: [path] });
  await project.sh('git commit -qam copy');
  const mended = await project.run();
  expect([ending(mended), mended.report.warnings]).toEqual(['done', undefined]);
});

test('when a test fails everywhere, changes land, and the start, the summary and the report say so', async () => {
  const project = await withProxy(naming('false'));
  const { all } = await project.cli(['run']);
  expect(await project.subjects()).toHaveLength(1);
  const landed = all.search(/resolved|landed/i);
  expect(all.slice(0, landed), all).toContain(EXCUSED);
  expect(all.slice(landed), all).toContain(EXCUSED);
  for (const args of [[], ['--json'], ['--markdown']]) {
    const { all: report } = await project.cli(['report', ...args]);
    expect(report, args.join(' ')).toContain(EXCUSED);
  }
  await project.cli(['report', '--html', 'report.html']);
  expect(project.read('report.html')).toContain(EXCUSED);
});

test.each([
  ['exits 75', 'exit 75', '1m'],
  ['times out', 'sleep 600', '200ms'],
])('a proxy that %s on the tip is an outage, which is not remembered', async (_, outage, timeout) => {
  const project = await withProxy(`[ -e ~/up ] || ${outage}; grep -q BAD src/a`, { runtime: { timeout } });
  const first = await project.runOnce();
  expect([first.exitCode, project.noted('attempts'), project.ledger()], first.stderr).toEqual([3, [], []]);
  project.configure({ timeout: '1m' });
  await project.sh('touch ~/up; git commit -qa --allow-empty -m patience');
  expect(eachTarget(await project.runOnce(), 'symptom')).toEqual({ 'src/a': 'the tests failed' });
});

test('a proxy that fails on each change, and exits 75 once on their parent, lets none land', async () => {
  const proxy = '[ "$(cat src/*)" = "$(printf "BAD\\nBAD")" ] || exit 1; ! mkdir ~/once 2>/dev/null || exit 75';
  const project = await withProxy(proxy, { names: ['a', 'b'] });
  expect((await project.runOnce()).exitCode).toBe(4);
  expect(await project.subjects()).toEqual([]);
});

test('a proxy that exits 75 on a change charges nothing, and is asked again', async () => {
  const project = await withProxy('grep -q BAD src/a || { mkdir ~/once && exit 75; false; }');
  await project.runOnce();
  expect([await project.subjects(), project.outcomes('src/a')]).toEqual([[], ['infra', 'failed']]);
  expect(project.noted('attempts')).toEqual(['src/a']);
});

test('a test that failed at the start guards again once a change has mended it', async () => {
  const project = await withProxy(naming('grep -q good src/a && grep -q BAD src/b'), { names: ['a', 'b'] });
  expect(eachTarget(await project.runOnce(), 'status')).toEqual({ 'src/a': 'resolved', 'src/b': 'open' });
});

test('a checkout that lists more than the project is a broken set-up, with the difference', async () => {
  const fields = { target_discovery_command: `${LIST_MARKED}; [ -e dist ] || echo unbuilt` };
  const project = await markedLoop(['a'], { worker: WORKER }, { fields, files: { '.gitignore': 'dist', dist: '' } });
  const { exitCode, stderr } = await project.run();
  expect([exitCode, project.noted('attempts')]).toEqual([1, []]);
  expect(stderr).toMatch(/Only in the checkout, 1 target:\s+unbuilt.*copy: \[dist\]/s);
});

test('a list that differs only once is no obstacle, and an untracked or ignored target is only blocked', async () => {
  const fields = { target_discovery_command: `${LIST_MARKED}; ! mkdir ~/once 2>/dev/null || echo passing` };
  const files = { '.gitignore': 'ignored', 'src/ignored': 'BAD' };
  const project = await markedLoop(['a'], { worker: WORKER }, { fields, files });
  project.write('src/new', 'BAD');
  const run = await project.run();
  expect(eachTarget(run, 'status')).toEqual({ 'src/a': 'resolved', 'src/ignored': 'blocked', 'src/new': 'blocked' });
  expect([run.exitCode, project.noted('attempts')]).toEqual([3, ['src/a']]);
});
