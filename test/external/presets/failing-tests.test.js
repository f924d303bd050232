import { rmSync } from 'node:fs';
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
import { withNode } from '../../support/node-versions.js';

const CONFIG = "export default { test: { pool: 'threads', isolate: false, maxWorkers: 1, globals: true } };\n";

const testOf = (name) => `import * as code from './${name}.js';
console.log('{ not JSON');
test.skipIf(code.isOff)('is right', () => expect(code.answer).toBe(42));
test('has a name', () => expect(code.name).toBe('${name}'));
`;
const codeOf = (name, answer) => `export const name = "${name}", answer = ${answer};`;

const ATTEMPTS = {
  'fixed.test.js': [`grep -q 'to be 42' "$LOOP_TARGET_FILE" && echo '${codeOf('fixed', 42)}' >fixed.js`, 'resolved'],
  'edited.test.js': [`echo "test.todo('is right');" >"$id"`, 'protected file changed'],
  'skips.test.js': ["echo 'export const isOff = true;' >>skips.js", 'hides a finding'],
  'breaks.test.js': [`echo '${codeOf('other', 42)}' >breaks.js`, 'the tests failed'],
};

test('a fix lands, and each cheap way off the list is refused', async () => {
  const project = nodeProject(['vitest'], { 'vitest.config.js': CONFIG });
  for (const [name] of Object.keys(ATTEMPTS).map((file) => file.split('.'))) {
    project.write(`${name}.test.js`, testOf(name));
    project.write(`${name}.js`, `${codeOf(name, 41)}\n`);
  }
  await commitAll(project);
  await generatePreset(project, 'failing-tests', { worker: workerFor(ATTEMPTS), parallel: 2 });

  const { outcomes, landed, stderr } = await runPreset(project);
  expect(outcomes).toEqual(outcomesOf(ATTEMPTS));
  expect(landed).toEqual(['fixed.js']);
  expect(stderr).not.toContain('No test guards');
}, 120_000);

const IMPORTS = "const assert = require('node:assert');\nconst answer = require('../answer.js');\n";

test.each([
  ['jest', ['jest'], '', 'checks/answer.test.js'],
  ['mocha checks', ['mocha'], '', 'checks/answer.test.js'],
  ['node --test', [], "const { it } = require('node:test');\n", 'is right'],
])('with the test script "%s", a fix lands', { timeout: 120_000 }, async (script, tools, header, id) => {
  const project = nodeProject(tools, {
    'package.json': JSON.stringify({ scripts: { test: script } }),
    'answer.js': 'module.exports = 41;\n',
    'checks/answer.test.js': `${header}${IMPORTS}it('is right', () => assert.equal(answer, 42));\n`,
  });
  await commitAll(project);
  await generatePreset(project, 'failing-tests', { worker: 'echo "module.exports = 42;" >answer.js' });
  const { exitCode, outcomes, landed } = await runPreset(project);
  expect({ exitCode, outcomes, landed }).toEqual({
    exitCode: 0,
    outcomes: { [id]: 'resolved' },
    landed: ['answer.js'],
  });
});

test.each([20, 22, 24])(
  'on Node %s, the fix for a file that cannot load lands, and ids are the same',
  async (version) => {
    const header = "const { it } = require('node:test');\n";
    const project = nodeProject([], {
      'package.json': JSON.stringify({ scripts: { test: 'node --test' } }),
      'answer.js': 'module.exports = 41;\n',
      'checks/answer.test.js': `${header}${IMPORTS}it('is right', () => assert.equal(answer, 42));\n`,
      'checks/tax.test.js': `${header}require('../tax.js');\nit('loads', () => {});\n`,
    });
    await commitAll(await withNode(project, version));
    const attempts = {
      'is right': ['echo "module.exports = 42;" >answer.js', 'resolved'],
      'checks/tax.test.js': ['echo "module.exports = 20;" >tax.js', 'resolved'],
    };
    await generatePreset(project, 'failing-tests', { worker: workerFor(attempts) });
    expect(await runPreset(project)).toMatchObject({ exitCode: 0, outcomes: outcomesOf(attempts) });
  },
);

test('a file that does not load is a target; no tests, a broken config or no Vitest is a failed discovery', async () => {
  const project = nodeProject(['vitest'], { 'vitest.config.js': CONFIG, 'a.test.js': "import './gone.js';\n" });
  await generatePreset(project, 'failing-tests');
  expect(JSON.parse((await discover(project)).stdout).targets).toMatchObject([{ id: 'a.test.js' }]);

  const fails = async (cause) =>
    expect(await discover(project)).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(cause) });
  rmSync(project.path('a.test.js'));
  await fails(/ran no test/);
  project.write('vitest.config.js', 'throw new Error("bad config");');
  await fails(/bad config/);
  rmSync(project.path('node_modules'), { recursive: true });
  await fails(/not found/);
});
