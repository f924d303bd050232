import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FIX, todoLoop } from '../../support/loops.js';
import { until } from '../../support/project.js';
import { committedLoop } from '../../support/repository.js';
import { openTerminal } from '../../support/terminal.js';

const HANG = '[ -e ~/again ] || sleep 300';
const home = (project, name) => readFileSync(join(project.home, name), 'utf8').trim().split('\n');
const finishedSteps = (project) =>
  project.sh('cat .loop/todo/runs/*/journal.jsonl | grep -c \'"type":"step"\' || true');

async function killOnce(project, isTime) {
  const first = project.cli(['run']);
  await until(() => isTime().catch(() => false));
  first.kill('SIGKILL');
  await first;
  await project.sh('touch ~/again');
}

const nested = (inner) => [
  { run: 'echo start >>~/ran; echo "{\\"token\\": $RANDOM$RANDOM}" | tee ~/token', parse: 'json', save: 'start' },
  {
    for_each: {
      in: { run: 'echo list >>~/ran; printf "x\\ny\\nz\\n"' },
      as: 'letter',
      parallel: 3,
      do: [{ repeat: { count: 4, parallel: 2, do: [{ run: inner }] } }],
    },
    save: 'grid',
  },
  { run: `echo "$LOOP_VAR_START $LOOP_VAR_GRID" >~/result; ${FIX}` },
];
const GRID = JSON.stringify([...'xyz'].map((letter) => [1, 2, 3, 4].map((index) => letter + index)));
const CELL = '$LOOP_VAR_LETTER$LOOP_ITERATION';
const expectedResult = (project) => [`${JSON.stringify(JSON.parse(home(project, 'token')[0]))} ${GRID}`];

test('after kill -9 inside nested and parallel loops, finished steps do not run again and their values are back', async () => {
  const project = todoLoop(['a'], { steps: nested(`echo ${CELL} | tee -a ~/ran; [ ${CELL} != y3 ] || ${HANG}`) });
  // The first step, the list, the loop's opening, and every cell but one.
  await killOnce(project, async () => (await finishedSteps(project)) === '14');
  expect((await project.run()).exitCode).toBe(0);
  expect(home(project, 'ran').filter((line, index, all) => all.indexOf(line) !== index)).toEqual(['y3']);
  expect(home(project, 'result')).toEqual(expectedResult(project));
  expect(project.outcomes('a')).toEqual(['interrupted', 'resolved']);
});

test('killed at random moments, no journalled step ever runs again', async () => {
  const isJournalled = `grep -qs "\\"value\\":\\"${CELL}\\"" .loop/todo/runs/*/journal.jsonl`;
  const project = todoLoop(['a'], {
    steps: nested(`! ${isJournalled} || touch twice; touch busy; sleep 0.0$LOOP_ITERATION; echo ${CELL}`),
  });
  let kills = 0;
  for (const delay of fc.sample(fc.integer({ min: 0, max: 45 }), { seed: 1, numRuns: 8 })) {
    await project.sh('rm -f busy');
    const run = project.cli(['run']);
    await until(() => project.exists('busy') || !project.exists('todo/a'));
    await sleep(delay);
    run.kill('SIGKILL');
    kills += Number((await run).signal === 'SIGKILL');
  }
  expect((await project.run()).exitCode).toBe(0);
  expect([kills > 0, project.exists('twice')]).toEqual([true, false]);
  expect(home(project, 'result')).toEqual(expectedResult(project));
});

test('a retry, a jump and a while loop each resume at the try that they had reached', async () => {
  const count = (name) => `echo >>~/${name}; n=$(($(wc -l <~/${name})))`;
  const steps = [
    { retry: { max: 3, do: [{ run: `${count('tries')}; [ $n = 2 ]` }] } },
    { id: 'again', run: `${count('jumps')}; [ $n = 3 ]`, on_fail: 'again' },
    {
      while: {
        if: 'last.value != "3"',
        max: 5,
        do: [{ run: `echo $LOOP_ITERATION | tee -a ~/turns; [ $LOOP_ITERATION != 2 ] || ${HANG}` }],
      },
    },
    { run: FIX },
  ];
  const project = todoLoop(['a'], { steps });
  await killOnce(project, async () => home(project, 'turns').length === 2);
  expect((await project.run()).exitCode).toBe(0);
  expect(await project.sh('cat ~/tries ~/jumps | wc -l')).toMatch(/^ *5$/);
  expect(home(project, 'turns')).toEqual(['1', '2', '2', '3']);
});

test("in a worktree, finished steps' files come back too", async () => {
  const steps = [
    { run: 'echo once >>~/ran; echo made >made' },
    { run: `touch half-done; ${HANG}; rm half-done` },
    { run: FIX },
  ];
  const project = await committedLoop(['a'], { steps });
  await killOnce(project, async () => (await finishedSteps(project)) === '1');
  expect((await project.run()).exitCode).toBe(0);
  expect([home(project, 'ran'), await project.sh('git show --format= --name-only')]).toEqual([
    ['once'],
    'made\ntodo/a',
  ]);
});

test('a new attempt after a failure starts from the first step', async () => {
  const project = todoLoop(['a'], {
    steps: [{ run: 'echo first >>~/ran' }, { run: `[ $LOOP_ATTEMPT = 2 ] && ${FIX}` }],
  });
  expect((await project.run()).exitCode).toBe(0);
  expect(home(project, 'ran')).toEqual(['first', 'first']);
});

test('the panel shows the step and the iteration', async () => {
  const wait = { id: 'poll', run: '[ $LOOP_ITERATION = 1 ] || until [ -e go ]; do sleep 0.05; done' };
  const project = todoLoop(['a'], { steps: [{ repeat: { count: 3, do: [wait] } }, { run: FIX }] });
  const terminal = await openTerminal(project, ['run']);
  await terminal.waitFor(/\ds +a +poll 2\/3/);
  project.write('go', '');
  expect(await terminal.exitCode()).toBe(0);
});
