import { expect, test } from 'vitest';
import { createProject } from '../../support/project.js';

const [DOC, DRIVER, SPEC] = ['loops/todo.md', 'loops/todo-driver.sh', 'loops/todo.loop.yaml'];

async function generated() {
  const project = createProject();
  await project.generate();
  return { ...project, edit: (file, change) => project.write(file, change(project.read(file))) };
}

test('an edited spec is drift, until render', async () => {
  const project = await generated();
  project.edit(SPEC, (text) => text.replace('ls todo', 'ls inbox'));
  const check = await project.cli(['render', '--check']);
  expect(check.exitCode).toBe(1);
  expect(check.stderr).toMatch(/out of date.*-ls todo\n\+ls inbox/s);
  expect((await project.cli(['render'])).exitCode).toBe(0);
  expect(project.read(DRIVER)).toContain('ls inbox');
  expect((await project.cli(['render', '--check'])).exitCode).toBe(0);
});

test.each([
  [DOC, (text) => text.replace('## Goal\n', '## Goal\nmy note\n')],
  [DRIVER, (text) => `${text}my note\n`],
])('a hand edit to %s is shown and survives, until --force', async (file, change) => {
  const project = await generated();
  project.edit(file, change);
  project.edit(SPEC, (text) => text.replace('ls todo', 'ls inbox'));
  const before = [DOC, DRIVER].map(project.read);
  const result = await project.cli(['render']);
  expect(result.exitCode).toBe(2);
  expect(result.stderr).toContain('-my note');
  expect([DOC, DRIVER].map(project.read)).toEqual(before);
  await project.cli(['render', '--force']);
  expect(project.read(file)).not.toContain('my note');
});

test('a CRLF checkout is neither drift nor an edit, and render makes the driver run again', async () => {
  const project = await generated();
  const driver = project.read(DRIVER);
  for (const file of [DOC, DRIVER, SPEC]) project.edit(file, (text) => text.replaceAll('\n', '\r\n'));
  expect((await project.cli(['render', '--check'])).exitCode).toBe(0);
  expect((await project.cli(['render'])).exitCode).toBe(0);
  expect(project.read(DRIVER)).toBe(driver);
  project.edit(SPEC, (text) => text.replace('pile up', 'heap up'));
  expect((await project.cli(['render'])).exitCode).toBe(0);
});
