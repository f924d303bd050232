import { expect, test } from 'vitest';
import { committedLoop } from '../../support/repository.js';

test('check --changes refuses what the guards refuse in a run, and the repository gains nothing from the test', async () => {
  const files = { 'a.py': 'import os\n', 'b.py': 'print(1)\n' };
  const guards = ['keep_code', 'no_suppressions', 'no_junk'];
  const project = await committedLoop(['a'], { guards }, { files });
  const check = () => project.cli(['check', '--changes', '--json']);
  project.write('a.py', 'import sys\n');
  expect(await check()).toMatchObject({ exitCode: 0, stderr: expect.stringContaining('guards: passed') });

  await project.sh('echo "import os  # noqa" >a.py; rm b.py; echo KEY=1 >.env; git init -q nested');
  const repository = () => project.sh('find .git -type f -exec cksum {} + | sort');
  const before = await repository();
  const { exitCode, stdout } = await check();
  expect(exitCode).toBe(1);
  expect(JSON.parse(stdout).violations.map(({ by, file }) => [by, file])).toEqual([
    ['keep_code', 'b.py'],
    ['no_suppressions', 'a.py'],
    ['no_junk', '.env'],
  ]);
  expect(await repository()).toBe(before);
});
