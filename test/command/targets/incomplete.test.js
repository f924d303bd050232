import { expect, test } from 'vitest';
import { discover } from '../../support/node-project.js';
import { createProject } from '../../support/project.js';

test('a discovery that stops early is completed when the loop is made, and refused when it is run', async () => {
  const project = createProject({ gh: '#!/bin/sh\necho "$*"' });
  await project.generate({ target_discovery_command: './gh pr list' });
  expect(JSON.parse((await discover(project)).stdout).targets).toMatchObject([{ id: 'pr list --limit 1000' }]);

  project.writeSpec({ target_discovery_command: './gh pr list' });
  expect(await discover(project)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('Write it as: ./gh pr list --limit 1000'),
  });
});

test.each([
  ['latin1', 'not UTF-8'],
  ['utf16le', 'UTF-16'],
])('ids in %s are refused, since two could become one', async (encoding, cause) => {
  const project = createProject({ ids: Buffer.from('café\ncafè\n', encoding) });
  project.writeSpec({ target_discovery_command: 'cat ids' });
  expect(await discover(project)).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(cause) });
});

test("the loop's own files are no targets, in any folder", async () => {
  const project = createProject({ 'a.txt': 'oldName\n', 'docs/pattern.md': 'oldName\n' });
  await project.cli(['--preset', 'pattern=oldName', '--accept-criteria', '--out', 'ops'], { reject: true });
  await project.sh('git init -q && git add -A');
  const { stdout } = await project.cli(['check', 'ops/pattern.loop.yaml', '--json', '--skip-local-check']);
  expect(JSON.parse(stdout).targets.map(({ id }) => id)).toEqual(['a.txt', 'docs/pattern.md']);
});
