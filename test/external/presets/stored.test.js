import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runPreset } from '../../support/node-project.js';
import { PRESET_JOBS } from '../../support/preset-jobs.js';
import { STORED_PRESETS } from '../../support/stored-presets.js';

test.each(STORED_PRESETS)('the spec that $release made from $name still does its job', async ({ name, path }) => {
  const { project: makeProject, commands, shown } = PRESET_JOBS[name];
  const project = await makeProject();
  await project.sh('git init -q && git add -A && git commit -qm start --allow-empty');
  project.write(`loops/${name}.loop.yaml`, readFileSync(path));

  const { exitCode, stderr, outcomes } = await runPreset(project, [
    '--worker',
    commands.join('\n'),
    '--max-rounds',
    '1',
  ]);
  expect([exitCode, Object.values(outcomes)], stderr).toEqual([0, ['resolved']]);
  expect(await project.sh(shown[0])).toMatch(shown[1]);
});
