import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ANSWERS, createProject, REPOSITORY } from '../../support/project.js';

const generate = (project, overrides) =>
  project.cli(['--answers', '-', '--force', '--templates', 'mine'], {
    input: JSON.stringify({ ...ANSWERS, ...overrides }),
  });

test('templates are remembered in the spec, and a change to one is drift', async () => {
  const project = createProject({
    'mine/doc.md.hbs': '\uFEFF{{> default}}\r\n### Owner\r\n\r\nAsk about {{name}}.\r\n',
  });
  expect((await generate(project, { loop_name: 'A <b> & c' })).exitCode).toBe(0);
  expect(project.read('loops/todo.md')).toMatch(/## Constraints.*\n### Owner\n\nAsk about `A <b> & c`\.\n/s);
  expect(project.read('loops/todo.loop.yaml')).toContain('\ntemplates: mine\n');

  project.write('mine/driver.sh.hbs', '#!/usr/bin/env bash\necho {{title}}\n');
  expect((await project.cli(['render', '--check'])).exitCode).toBe(1);
  await project.cli(['render', '../loops/todo.loop.yaml'], { cwd: project.path('mine') });
  expect(await project.sh('loops/todo-driver.sh')).toContain('A <b> & c');
});

test.each([
  { write_mode: 'diagnostic_only' },
  {
    write_mode: 'choose_each_run',
    runtime: { agent: 'claude', isolation: 'worktree', probe: 'x', mutable_state: 'db' },
  },
])('copies of the built-in templates give the same files: %j', async (answers) => {
  // The driver holds the spec's checksum, so the spec names the folder both times.
  const project = createProject({ 'mine/doc.md.hbs': '{{> default}}' });
  const files = () => ['loops/todo.md', 'loops/todo-driver.sh', '.github/workflows/todo-loop.yml'].map(project.read);
  await generate(project, answers);
  await project.cli(['workflow']);
  const builtIn = files();
  cpSync(join(REPOSITORY, 'templates'), project.path('mine'), { recursive: true });
  expect((await generate(project, answers)).stderr).not.toContain('hbs');
  expect((await project.cli(['render'])).exitCode).toBe(0);
  expect(files()).toEqual(builtIn);
});

test.each([
  ['adds a section', '{{> default}}\n## Owner\n', 'section 11 of the doc should be none, and is "Owner"'],
  ['adds one by underlining', 'Owner\n---\n{{> default}}', 'section 1 of the doc should be "Goal", and is "Owner"'],
  ['swaps two', '## Real target\n## Goal\n', 'should be "Goal", and is "Real target"'],
  ['hides them', '`````\n{{> default}}', 'should be "Goal", and is none'],
  ['names something unknown', '{{> default}}{{gaol}}', '"gaol" not defined'],
  ['does not parse', '{{#if goal}}', 'Parse error on line 1'],
])('a doc template that %s is refused', async (_, template, words) => {
  const project = createProject({ 'mine/doc.md.hbs': template });
  const { exitCode, stderr } = await generate(project);
  expect([exitCode, project.exists('loops')]).toEqual([2, false]);
  expect(stderr).toContain('mine/doc.md.hbs: ');
  expect(stderr).toContain(words);
});

test('a folder with no template in it is refused', async () => {
  const { exitCode, stderr } = await generate(createProject({ 'mine/doc.hbs': '' }));
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('doc.md.hbs')]);
});
