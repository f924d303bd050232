import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { copyExample } from '../../support/examples.js';
import { FIX, todoLoop } from '../../support/loops.js';
import { ANSWERS, REPOSITORY } from '../../support/project.js';

const kind = (name, body) =>
  `({ z, fields, success, failure }) => ({ steps: [{ name: '${name}', fields: { ${name}: ${body.field} }, example: {}, compile: ${body.compile} }] })`;

test('the example agrees with the exported types', async () => {
  const project = copyExample('plugin');
  mkdirSync(project.path('node_modules'));
  symlinkSync(REPOSITORY, project.path('node_modules/create-loop'));
  const flags =
    '--noEmit --allowJs --strict --skipLibCheck --lib es2023 --module nodenext --types node --typeRoots'.split(' ');
  const tsc = [...flags, join(REPOSITORY, 'node_modules/@types'), 'loop-plugin.mjs'];
  expect((await project.exec(join(REPOSITORY, 'node_modules/.bin/tsc'), tsc)).all).toBe('');
});

test("a plugin's agent can be the whole worker", async () => {
  const project = copyExample('plugin');
  const { stdout } = await project.cli(['run', '--agent', 'titler', '--max-rounds', '1', '--json']);
  expect(JSON.parse(stdout).targets[0]).toMatchObject({ attempts: 1, symptom: 'still present' });
});

test('a package can add a kind that holds other steps', async () => {
  const project = todoLoop(['a'], { uses: 'loop-not', steps: [{ not: [{ run: 'false' }] }, { run: FIX }] });
  const compile = `(step, compiler) => {
    const body = compiler.steps(['not'], step.not);
    return async (context) => ((await body(context)).ok ? failure('it passed') : success(null));
  }`;
  project.write('node_modules/loop-not/package.json', '{"type": "module", "exports": {"import": "./main.js"}}');
  project.write(
    'node_modules/loop-not/main.js',
    `export default ${kind('not', { field: 'fields.stepList', compile })}`,
  );
  expect((await project.run()).exitCode).toBe(0);
});

test("a plugin's step that throws fails its attempt, with no stack trace", async () => {
  const project = todoLoop(['a'], { uses: './plugin.mjs', steps: [{ boom: true }] });
  const compile = "() => async () => { throw new Error('no such table'); }";
  project.write('plugin.mjs', `export default ${kind('boom', { field: 'z.boolean()', compile })}`);
  const { exitCode, targets, stderr } = await project.run();
  expect([exitCode, targets.a.status, targets.a.symptom]).toEqual([3, 'stuck', 'no such table']);
  expect(stderr).not.toMatch(/^ +at /m);
});

test.each([
  ['is missing', undefined, 'cannot be loaded'],
  ['does not parse', 'export default {', 'cannot be loaded'],
  ['adds nothing', 'export const steps = [];', 'default export'],
  ['is incomplete', 'export default { agents: [{ name: "x" }] };', 'an agent without help, supports, invoke, reader'],
  ['takes a name', `export default ${kind('run', { field: 'z.string()', compile: '() => {}' })}`, 'that name is taken'],
])('a plugin that %s is refused before anything runs', async (_, source, words) => {
  const project = todoLoop(['a'], { uses: './plugin.mjs', steps: [{ run: FIX }] });
  if (source) project.write('plugin.mjs', source);
  const { exitCode, stderr } = await project.cli(['run']);
  expect([exitCode, project.exists('.loop')]).toEqual([2, false]);
  expect(stderr).toContain(words);
  expect(stderr).toMatch(/runtime\.uses.*plugin\.mjs/);
});

test('generating runs no plugin, and validate does', async () => {
  const project = todoLoop([]);
  project.write('plugin.mjs', "import fs from 'node:fs'; fs.writeFileSync('loaded', ''); export default {};");
  project.write('answers.json', JSON.stringify({ ...ANSWERS, runtime: { uses: './plugin.mjs', steps: [{ own: 1 }] } }));
  expect((await project.cli(['--answers', 'answers.json', '--force'])).exitCode).toBe(0);
  expect(project.exists('loaded')).toBe(false);
  expect((await project.cli(['validate', 'loops/todo.loop.yaml'])).exitCode).toBe(2);
  expect(project.exists('loaded')).toBe(true);
});

test("a plugin's kind wins over the built-in approve", async () => {
  const project = todoLoop(['a'], { uses: './own.mjs', steps: [{ approve: true }, { run: FIX }] });
  project.write(
    'own.mjs',
    `export default ${kind('approve', { field: 'z.boolean()', compile: '() => async () => success(null)' })}`,
  );
  expect((await project.run()).exitCode).toBe(0);
});
