import { expect, test } from 'vitest';
import { createProject, until } from '../../support/project.js';
import { openTerminal } from '../../support/terminal.js';

const NOTE = 'echo "$LOOP_ROUND $(cat)" >>seen';
const statusIn = (project) => async () => JSON.parse((await project.cli(['status', '--json'])).stdout || '{}');

test('gives the prompt, as text, to each iteration', async () => {
  const project = createProject();
  const { exitCode, stdout } = await project.cli(['repeat', '3', "it's $(touch marker)", '--worker', NOTE]);
  expect([exitCode, project.exists('marker')]).toEqual([0, false]);
  expect(project.lines('seen')).toEqual([1, 2, 3].map((n) => `${n} it's $(touch marker)`));
  expect(stdout.match(/iteration \d \(\d left\)/g)).toEqual([
    'iteration 1 (2 left)',
    'iteration 2 (1 left)',
    'iteration 3 (0 left)',
  ]);
});

test('an error pauses it and uses up no iteration; budget changes the countdown', async () => {
  const project = createProject();
  const status = statusIn(project);
  const run = project.cli([
    'repeat',
    '5',
    'go',
    '--json',
    '--worker',
    `${NOTE}; [ "$LOOP_ROUND" != 2 ] || test -e mended`,
  ]);
  await until(async () => (await status()).state === 'paused');
  expect(await status()).toMatchObject({ loop: 'repeat', round: 2, rounds_left: 3 });
  await project.cli(['budget', 'repeat', '-2']);
  project.write('mended', '');
  await project.cli(['resume']);
  expect(JSON.parse((await run).stdout)).toMatchObject({ exit: 0, iterations: 3, attempts: 4 });
  expect(project.lines('seen')).toEqual(['1 go', '2 go', '2 go', '3 go']);
});

test('the panel counts down, and stop ends a pause with exit 4', async () => {
  const project = createProject();
  const terminal = await openTerminal(project, [
    'repeat',
    '4',
    'go',
    '--name',
    'tidy',
    '--worker',
    '[ "$LOOP_ROUND" = 1 ]',
  ]);
  expect(await terminal.waitFor(/tidy {2}iteration 2 \(2 left\) {2}paused\n█+░+ 1\/4/)).toContain(
    'create-loop resume tidy',
  );
  await project.cli(['stop', 'tidy']);
  expect(await terminal.exitCode()).toBe(4);
});

test('after kill -9 the same command does only the iterations that are left', async () => {
  const project = createProject();
  const args = ['repeat', '3', 'go', '--worker', `${NOTE}; [ "$LOOP_ROUND" != 2 ] || kill -9 $PPID`];
  await project.cli(args);
  expect((await project.cli(args)).exitCode).toBe(0);
  expect(project.lines('seen')).toEqual(['1 go', '2 go', '3 go']);
});

test.each([
  [['0', 'go', '--worker', 'true']],
  [['2', ' ', '--worker', 'true']],
  [['2', 'go']],
  [['2', 'go', '--worker', 'true', '--agent', 'claude']],
  [['2', 'go', '--agent', 'cloud']],
  [['2', 'go', '--worker', 'true', '--name', '../out']],
])('repeat %j is refused', async (args) => {
  const project = createProject();
  expect([(await project.cli(['repeat', ...args])).exitCode, project.exists('.loop')]).toEqual([2, false]);
});
