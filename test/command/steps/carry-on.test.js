import { expect, test } from 'vitest';
import { until } from '../../support/project.js';
import { say, stepsLoop } from '../../support/steps.js';

/** Goes through a, b and c. The first time that it reaches b, it runs `trouble`. */
const itemsWith = (trouble) => ({
  for_each: {
    in: ['a', 'b', 'c'],
    do: [{ run: `[ $LOOP_VAR_ITEM != b ] || [ -e met ] || { touch met; ${trouble}; }` }, say('$LOOP_VAR_ITEM')],
  },
});

test.each([
  ['round', [['--max-rounds', '2']]],
  ['run', [[], []]],
])('after an outage, finished items stay done in the next %s', async (_, runs) => {
  const project = stepsLoop([say('start'), itemsWith('exit 75')]);
  for (const args of runs) await project.run(args);
  expect([project.lines('out'), project.exists('todo/a')]).toEqual([['start', 'a', 'b', 'c'], false]);
});

test('after stop --now, they stay done in the next run, but not once the target has been resolved', async () => {
  const project = stepsLoop([itemsWith('sleep 60')]);
  const running = project.run();
  await until(() => project.exists('met'));
  await project.cli(['stop', '--now']);
  await running;
  expect(await project.attempt()).toMatchObject({ out: ['a', 'b', 'c'], status: 'resolved' });
  project.write('todo/a', '');
  expect((await project.attempt()).out).toEqual(['a', 'b', 'c', 'a', 'b', 'c']);
});

test('a try whose finally has run starts over', async () => {
  const project = stepsLoop([{ try: { do: [say('lock'), itemsWith('exit 75')], finally: [say('unlock')] } }]);
  await project.run(['--max-rounds', '2']);
  expect(project.lines('out').join(' ')).toBe('lock a unlock lock a b c unlock');
});

test('after max_duration, they stay done in the next run, which may have another limit', async () => {
  const project = stepsLoop([itemsWith('sleep 60')]);
  project.configure({ max_duration: '2s' });
  expect((await project.run()).report.reason).toContain('max_duration');
  project.write('met', '');
  project.configure();
  expect(await project.attempt()).toMatchObject({ out: ['a', 'b', 'c'], status: 'resolved' });
});
