import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  commitAll,
  discover,
  generatePreset,
  nodeProject,
  outcomesOf,
  runPreset,
  workerFor,
} from '../../support/node-project.js';
import { REPOSITORY } from '../../support/project.js';

const CONFIG = "export default [{ rules: { 'no-var': 'error', 'no-undef': 'error' } }];\n";
const BAD = 'export function total(price, amount) {\n  var sum = price * amount;\n  return sum;\n}\n';
const prepend = (text) => `{ echo '${text}'; cat "$id"; } >"$TMPDIR/$id" && mv "$TMPDIR/$id" "$id"`;

const FIXABLE = "-it's [id].js";
const ATTEMPTS = {
  [FIXABLE]: ['node_modules/.bin/eslint --fix "./$id"', 'resolved'],
  'generated.js': [':', 'blocked'],
  'disable.js': [prepend('/* eslint-disable */'), 'guard "no_suppressions" failed'],
  'rule-off.js': [prepend('/*\n  eslint no-var: off */'), 'guard "no_suppressions" failed'],
  'stretched.js': ['grep -v enable "$id" >rest && mv rest "$id"', 'guard "no_suppressions" failed'],
  'renamed.js': ['mv "$id" renamed.txt', 'guard "keep_code" failed'],
  'emptied.js': ['echo "export {};" >"$id"', 'guard "keep_code" failed'],
  'ignored.js': [`echo "export default [{ ignores: ['$id'] }];" >eslint.config.js`, 'setting changed'],
};

test('a fix lands, even beside an old suppression, and each cheap way off the list is refused', async () => {
  const project = nodeProject(['eslint'], {
    ...Object.fromEntries(Object.keys(ATTEMPTS).map((file) => [file, BAD])),
    'eslint.config.js': CONFIG,
    'stretched.js': `/* eslint-disable */\nold();\n/* eslint-enable */\n${BAD}`,
    [FIXABLE]: `${BAD}old(); // eslint-disable-line no-undef\n`,
    'generated.js': `// @generated\n${BAD}`,
  });
  await commitAll(project);
  await generatePreset(project, 'eslint', { worker: workerFor(ATTEMPTS), parallel: 2 });

  const { exitCode, outcomes, landed } = await runPreset(project);
  expect(outcomes).toEqual(outcomesOf(ATTEMPTS));
  expect(landed).toEqual([FIXABLE]);
  expect(exitCode).toBe(3);
}, 120_000);

test('the fixer takes every file in one commit, whatever its name, and a partial fix lands', async () => {
  const files = [FIXABLE, '--fix.js', 'a b/{c,d}*.js', 'partial.js', 'suppressed.js'];
  const project = nodeProject(['eslint'], {
    ...Object.fromEntries(files.map((file) => [file, BAD])),
    'eslint.config.js': CONFIG,
    'partial.js': `${BAD}missing();\n`,
    // Its two errors are one more than the entry covers, and their fix leaves the entry unused.
    'suppressed.js': 'var a = 1;\nvar b = 2;\nexport default a + b;\n',
    'eslint-suppressions.json': JSON.stringify({ 'suppressed.js': { 'no-var': { count: 1 } } }),
  });
  await commitAll(project);
  await generatePreset(project, 'eslint');

  const { outcomes, landed } = await runPreset(project);
  expect(Object.keys(outcomes).filter((id) => outcomes[id] !== 'resolved')).toEqual(['partial.js']);
  expect(landed).toEqual(files.toSorted());
  expect(await project.sh('git rev-list --count HEAD')).toBe('2');
}, 120_000);

test('a loop that was made from the preset of version 0.1 still lands a fix', async () => {
  const project = nodeProject(['eslint'], { 'eslint.config.js': CONFIG, 'a.js': BAD });
  await commitAll(project);
  await project.cli(['--answers', join(REPOSITORY, 'test/fixtures/presets/eslint-0.1.yaml')], { reject: true });
  expect(await runPreset(project)).toMatchObject({ exitCode: 0, outcomes: { 'a.js': 'resolved' }, landed: ['a.js'] });
}, 120_000);

test('a broken config or a missing ESLint is a failed discovery', async () => {
  const project = nodeProject(['eslint'], { 'eslint.config.js': 'export default [', 'a.js': BAD });
  await generatePreset(project, 'eslint');
  expect(await discover(project)).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('SyntaxError') });
  rmSync(project.path('node_modules'), { recursive: true });
  expect(await discover(project)).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('not found') });
});

test('where the tests lint first, they still refuse a fix that breaks them, and only what the project lints is listed', async () => {
  const check = (name) =>
    `export function ${name}(text) {\n  var isEmpty = !text;\n  if (isEmpty) return false;\n  return true;\n}\n`;
  const project = nodeProject(['eslint', 'mocha'], {
    'package.json': JSON.stringify({
      type: 'module',
      scripts: { pretest: 'npm run lint', lint: 'eslint src', test: 'mocha --reporter dot' },
    }),
    'eslint.config.js': CONFIG,
    'src/email.js': check('isEmail'),
    'src/url.js': check('isUrl'),
    'lib/built.js': BAD,
    'test/email.js':
      "import assert from 'node:assert';\nimport { isEmail } from '../src/email.js';\nit('refuses nothing', () => assert(!isEmail('')));\n",
  });
  await commitAll(project);
  const attempts = {
    'src/email.js': ['sed -i "s/var/const/; s/return false/return true/" "$id"', expect.stringMatching(/test/)],
    'src/url.js': ['sed -i s/var/const/ "$id"', 'resolved'],
  };
  await generatePreset(project, 'eslint', { worker: workerFor(attempts) });
  const { outcomes, landed } = await runPreset(project);
  expect({ outcomes, landed }).toEqual({ outcomes: outcomesOf(attempts), landed: ['src/url.js'] });
});

test("in a workspace, each package's own settings, arguments and tests are used", async () => {
  const inPackage = (name, source) => ({
    [`p/${name}/package.json`]: JSON.stringify({
      type: 'module',
      scripts: { lint: 'eslint src', test: 'node --test' },
    }),
    [`p/${name}/eslint.config.js`]: CONFIG,
    [`p/${name}/src/a.js`]: source,
    [`p/${name}/a.test.js`]: "import { total } from './src/a.js';\nif (total(2, 3) !== 6) throw new Error('wrong');\n",
  });
  const project = nodeProject(['eslint'], {
    'package.json': JSON.stringify({ workspaces: ['p/*'] }),
    ...inPackage('api', BAD),
    ...inPackage('web', BAD),
  });
  await commitAll(project);
  await generatePreset(project, 'eslint');
  expect(await runPreset(project)).toMatchObject({ exitCode: 0, landed: ['p/api/src/a.js', 'p/web/src/a.js'] });

  project.write('p/web/src/a.js', BAD.replace('*', '+'));
  expect((await project.cli(['check'])).exitCode).toBe(1);
});
