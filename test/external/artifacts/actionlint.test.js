import { expect, test } from 'vitest';
import { LOOPS, withWorkflow } from '../../support/workflows.js';

test.each(Object.keys(LOOPS))('actionlint accepts the workflow of the %s loop', async (name) => {
  const { project } = await withWorkflow(LOOPS[name]);
  expect(await project.exec('actionlint')).toMatchObject({ exitCode: 0, all: '' });
});
