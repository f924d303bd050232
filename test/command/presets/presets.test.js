import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { nodeProject } from '../../support/node-project.js';
import { createProject, REPOSITORY } from '../../support/project.js';

const FILES = readdirSync(join(REPOSITORY, 'presets')).map((name) => join(REPOSITORY, 'presets', name));
const ESLINT = parse(readFileSync(join(REPOSITORY, 'presets/eslint.yaml'), 'utf8'));

const listIn = async (project) => JSON.parse((await project.cli(['presets', '--json'])).stdout).presets;

async function specFrom(answers, flags = []) {
  const project = createProject({ 'package.json': '{"scripts": {"test": "node --test"}}' });
  await project.cli(['--preset', 'eslint', '--answers', '-', ...flags], {
    input: JSON.stringify(answers),
    reject: true,
  });
  return parse(project.read('loops/eslint.loop.yaml'));
}

test('every file in presets/ is listed', async () => {
  expect((await listIn(createProject())).map(({ file }) => file).sort()).toEqual(FILES.sort());
});

test('those that fit come first and are marked, and nothing is run to find out', async () => {
  const project = nodeProject([], {
    'node_modules/.bin/tsc': '#!/bin/sh\ntouch ran\n',
    'tsconfig.json': '{}',
    'package-lock.json': '{}',
    'eslint.config.js': '',
  });
  expect((await project.cli(['presets'])).stdout).toMatch(
    /^\* tsc-errors .*\n.*\n\* npm-audit .*\n.*\n {2}eslint .*\n +Needs ESLint/,
  );
  expect(project.exists('ran')).toBe(false);

  rmSync(project.path('tsconfig.json'));
  expect((await listIn(project)).filter(({ fits }) => fits)).toMatchObject([{ name: 'npm-audit' }]);
});

test('a GitHub remote, an open task and a queue each bring their presets forward', async () => {
  const project = createProject({ 'bin/gh': '#!/bin/sh\n', 'TODO.md': '\uFEFF- [ ] Ship\r\n', 'queue.db': '' });
  project.env.PATH += `:${project.path('bin')}`;
  await project.sh('git init -q && git remote add origin git@github.com:example/app.git');
  const fitting = (await listIn(project)).flatMap(({ name, fits }) => (fits ? name : []));
  expect(fitting).toEqual(['failing-prs', 'labelled-issues', 'todo-checklist', 'sqlite-queue']);
});

test('without a terminal the criteria are an open question, until they are accepted or supplied', async () => {
  const project = createProject();
  const { exitCode, stdout, stderr } = await project.cli(['--preset', 'ESLint', '--json']);
  expect(exitCode).toBe(2);
  expect(JSON.parse(stdout).open_questions).toMatchObject([
    { field: 'success_criteria', proposal: ESLINT.success_criteria.map(({ say }) => say) },
  ]);
  expect(stderr).toContain(ESLINT.success_criteria[0].say);
  expect(project.exists('loops')).toBe(false);

  expect(await specFrom({ success_criteria: null }, ['--accept-criteria'])).toMatchObject(ESLINT);
  expect((await specFrom({ success_criteria: 'Mine' })).success_criteria).toBe('Mine');
});

test('answers are laid over it: runtime key by key, one doer for another, and a blank takes a key away', async () => {
  const preset = await specFrom({}, ['--accept-criteria']);
  const { workers, copy, ...kept } = preset.runtime;
  const runtime = { agent: 'codex', protect: ['docs'], copy: null };
  const spec = await specFrom({ write_mode: 'choose_each_run', runtime }, ['--accept-criteria']);
  expect(spec.write_mode).toBe('choose_each_run');
  expect(spec.runtime).toEqual({ ...kept, agent: 'codex', protect: ['docs'] });
  expect((await specFrom({ runtime: null }, ['--accept-criteria'])).runtime).toEqual(preset.runtime);
});

test('pattern without its text says how to give one', async () => {
  const { exitCode, stderr } = await createProject().cli(['--preset', 'pattern', '--accept-criteria']);
  expect(exitCode).toBe(2);
  expect(stderr).toContain('--preset pattern=TEXT');
});

test.each([
  [['--preset', 'ruff=src'], 'The preset ruff takes no value.'],
  [['--preset', 'pattern= '], 'must be one line, and not blank'],
  [['--preset', 'eslnt'], 'There is no preset "eslnt". Did you mean "eslint"?'],
  [['--preset', '../demo/answers'], 'The presets are eslint, biome'],
  [['--accept-criteria'], 'Add --preset NAME.'],
])('%j is refused', async (args, message) => {
  expect(await createProject().cli(args)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
});

test('a package.json that cannot be read is named, and does not pass for a project without tests', async () => {
  const project = createProject({ 'package.json': '{"scripts": {"test": "jest",}}' });
  expect(await listIn(project)).toHaveLength(FILES.length);
  expect(await project.cli(['--preset', 'eslint', '--accept-criteria'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('package.json cannot be read'),
  });
});
