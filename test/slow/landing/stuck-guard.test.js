import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { markedLoop } from '../../support/marked-files.js';

/** Counting the lines that differ between two long files with nothing in common takes hours. */
async function loopWithSlowGuard() {
  const project = await markedLoop(
    [],
    { guards: [{ max_lines: 10_000_000 }] },
    { files: { lines: 'a\n'.repeat(500_000) } },
  );
  project.write('lines', 'b\n'.repeat(500_000));
  return project;
}

test.concurrent('a guard that runs out of time refuses the change', async () => {
  const project = await loopWithSlowGuard();
  expect(await project.cli(['check', '--changes'])).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('max_lines: it cannot be checked: reading it took over 60 seconds'),
  });
});

test.concurrent('TERM ends a guard that is stuck', async () => {
  const checking = (await loopWithSlowGuard()).cli(['check', '--changes']);
  await sleep(10_000);
  checking.kill('SIGTERM');
  expect(await checking).toMatchObject({ exitCode: 143, stdout: '' });
});
