import { mkdirSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { generateReportSchema } from '../../../src/author/answers.ts';
import { ANSWERS, createProject } from '../../support/project.js';

const FILES = ['loops/todo.md', 'loops/todo-driver.sh', 'loops/todo.loop.yaml'];

const contents = (project) => FILES.map(project.read);
const attempt = (project, overrides, ...args) =>
  project.cli(['--answers', '-', ...args], { input: JSON.stringify({ ...ANSWERS, ...overrides }) });
const reportOf = ({ stdout }) => generateReportSchema.parse(JSON.parse(stdout));

test('writes three files, posts the summary and runs none of the commands', async () => {
  const project = createProject();
  const result = await attempt(project, { target_discovery_command: 'touch ran', local_proxy_command: undefined });
  expect(result.exitCode).toBe(0);
  expect(result.stdout).toMatch(/goal +The to-do folder is empty..*Defaults taken\n {2}local_proxy_command: none/s);
  expect(readdirSync(project.dir)).toEqual(['loops']);
  expect(readdirSync(project.path('loops'))).toHaveLength(3);
  expect(statSync(project.path(FILES[1])).mode & 0o100).toBeTruthy();
  expect(parse(project.read(FILES[2]))).toMatchObject({ version: 2, root: '..', target_identity_key: 'line' });
});

test('the same answers give the same bytes anywhere, however they were saved, and so does the spec', async () => {
  const answers = { ...ANSWERS, local_proxy_command: undefined, runtime: { timeout: '1m', worker: 'a\nb' } };
  const reversed = Object.fromEntries(Object.entries(answers).reverse());
  const first = createProject();
  await first.generate(answers);
  for (const saved of [`\uFEFF${stringify(reversed).replaceAll('\n', '\r\n')}`, first.read(FILES[2])]) {
    const other = createProject({ 'answers.yaml': saved });
    await other.cli(['--answers', 'answers.yaml']);
    expect(contents(other)).toEqual(contents(first));
  }
});

test('root leads back to the project from a nested or linked --out', async () => {
  const project = createProject();
  symlinkSync(project.tmp, project.path('linked'));
  await project.generate({}, ['--out', 'linked/a b']);
  expect(parse(project.read('linked/a b/todo.loop.yaml')).root).toBe('../../project');
  expect((await project.cli(['render', '--check', 'linked/a b/todo.loop.yaml'])).exitCode).toBe(0);
});

test('a conflict stops all three files, even in a dry run, until --force', async () => {
  const project = createProject({ 'loops/todo-driver.sh': 'mine' });
  for (const flags of [[], ['--dry-run']]) {
    const result = await attempt(project, {}, '--json', ...flags);
    expect(result.exitCode).toBe(2);
    expect(reportOf(result).errors[0].message).toMatch(/todo-driver.sh exists.*--force/);
  }
  expect(readdirSync(project.path('loops'))).toEqual(['todo-driver.sh']);
  expect(reportOf(await attempt(project, {}, '--json', '--force'))).toMatchObject({ ok: true, files: FILES });
  expect(readdirSync(project.path('loops'))).toHaveLength(3);
});

test('a folder in the way stops all three files, even with --force', async () => {
  const project = createProject();
  mkdirSync(project.path(FILES[2]), { recursive: true });
  expect(await attempt(project, {}, '--force')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('in the way'),
  });
  expect(readdirSync(project.path('loops'))).toEqual(['todo.loop.yaml']);
});

test('--dry-run names the files and writes nothing', async () => {
  const project = createProject();
  expect((await attempt(project, {}, '--dry-run')).stdout).toContain('Would write loops/todo.md');
  expect(readdirSync(project.dir)).toEqual([]);
});

test('--sample records deduped targets with exact ids and without the path of the checkout', async () => {
  const project = createProject();
  const command = `printf '{"id":9007199254740993,"file":"%s/a.js"}\\n' "$PWD" "$PWD"`;
  await project.generate({ target_discovery_command: command, target_identity_key: 'id' }, ['--sample']);
  expect(project.read(FILES[0])).toMatch(
    /taken at \d{4}-\S+Z held 1 target:\s+```json\n{"id":9007199254740993,"file":"a.js"}/,
  );
  expect((await project.cli(['render', '--check'])).exitCode).toBe(0);
});

test('a --sample that fails is exit 1, and writes nothing', async () => {
  const project = createProject();
  const result = await attempt(project, {}, '--sample', '--json');
  expect(result.exitCode).toBe(1);
  expect(reportOf(result).errors).toMatchObject([{ field: 'target_discovery_command' }]);
  expect(project.exists('loops')).toBe(false);
});

test('every mistake and open question comes in one message', async () => {
  const project = createProject();
  const mistakes = { gaol: 'x', write_mode: 'yes', fail_condition_rule: 'a few tries', success_criteria: undefined };
  const result = await attempt(project, mistakes, '--json');
  expect(result.exitCode).toBe(2);
  expect(result.stderr).toMatch(/names no number.*must be one of.*Did you mean "goal".*success_criteria: is missing/s);
  expect(reportOf(result)).toMatchObject({ ok: false, files: [], open_questions: [{ field: 'success_criteria' }] });
  expect(reportOf(result).errors).toHaveLength(3);
  expect(project.exists('loops')).toBe(false);
});

test.each([
  [[], 'create-loop --answers'],
  [['rnu', '--worker', 'x'], 'Did you mean "run"?'],
  [['--froce'], 'Did you mean "--force"?'],
  [['answers.json'], '--answers answers.json'],
  [['--dry-run', 'render'], '--dry-run cannot come before "render"'],
  [['schema', 'ledger'], 'Did you mean "ledger-row"?'],
])('%j is bad usage', async (args, message) => {
  const result = await createProject().cli(args);
  expect(result.exitCode).toBe(2);
  expect(result.stderr).toContain(message);
});

test.each([[['--answers', 'missing']], [['--answers', 'broken']], [['validate', 'broken']], [[]]])(
  '%j with --json still prints only a report',
  async (args) => {
    const result = await createProject({ broken: '{"goal": ' }).cli([...args, '--json']);
    expect(result.exitCode).toBe(2);
    expect(reportOf(result)).toMatchObject({ ok: false, errors: [{ field: 'answers' }] });
  },
);

test('validate passes with a warning for a gh list that has no limit', async () => {
  const input = JSON.stringify({ ...ANSWERS, target_discovery_command: 'gh pr list' });
  const result = await createProject().cli(['validate', '-', '--json'], { input });
  expect(result.exitCode).toBe(0);
  expect(result.stderr).toContain('--limit');
  expect(reportOf(result)).toMatchObject({ ok: true, warnings: [{ field: 'target_discovery_command' }] });
});
