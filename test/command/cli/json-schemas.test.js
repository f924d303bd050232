import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { createProject } from '../../support/project.js';
import { accepts, published } from '../../support/published-schemas.js';

test('the schemas describe what the commands write', async () => {
  const project = createProject({ 'todo/a': '' });
  const generated = await project.generate({}, ['--sample', '--json']);
  expect(JSON.parse((await project.cli(['schema'])).stdout)).toEqual(published('answers'));
  expect(accepts('generate-report', JSON.parse(generated.stdout))).toBe(true);
  expect(accepts('answers', parse(project.read('loops/todo.loop.yaml')))).toBe(true);
  const checked = await project.cli(['check', '--json', '--target', 'a', '--target', 'gone']);
  expect(accepts('check-report', JSON.parse(checked.stdout))).toBe(true);
});
