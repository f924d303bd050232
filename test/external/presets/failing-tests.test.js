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

const CONFIG = "export default { test: { pool: 'threads', isolate: false, maxWorkers: 1, globals: true } };\n";

const testOf = (name) => `import * as code from './${name}.js';
console.log('{ not JSON');
test.skipIf(code.isOff)('is right', () => expect(code.answer).toBe(42));
test('has a name', () => expect(code.name).toBe('${name}'));
`;
const codeOf = (name, answer) => `export const name = "${name}", answer = ${answer};`;

const ATTEMPTS = {
  'fixed.test.js': [`grep -q 'to be 42' "$LOOP_EVIDENCE_FILE" && echo '${codeOf('fixed', 42)}' >fixed.js`, 'resolved'],
  'edited.test.js': [`echo "test.todo('is right');" >"$id"`, 'protected file changed'],
  'skips.test.js': ["echo 'export const isOff = true;' >>skips.js", 'verify failed'],
  'breaks.test.js': [`echo '${codeOf('other', 42)}' >breaks.js`, 'check "no-new-failures" failed'],
};

test('a fix lands, and each cheap way off the list is refused', async () => {
  const project = nodeProject(['vitest'], { 'vitest.config.js': CONFIG });
  for (const [name] of Object.keys(ATTEMPTS).map((file) => file.split('.'))) {
    project.write(`${name}.test.js`, testOf(name));
    project.write(`${name}.js`, `${codeOf(name, 41)}\n`);
  }
  await commitAll(project);
  await generatePreset(project, 'failing-tests', { worker: workerFor(ATTEMPTS), parallel: 2 });

  const { outcomes, landed } = await runPreset(project);
  expect(outcomes).toEqual(outcomesOf(ATTEMPTS));
  expect(landed).toEqual(['fixed.js']);
}, 120_000);

test('a file that does not load is a target; no tests, a broken config or no Vitest is a failed discovery', async () => {
  const project = nodeProject(['vitest'], { 'vitest.config.js': CONFIG, 'a.test.js': "import './gone.js';\n" });
  await generatePreset(project, 'failing-tests');
  expect(JSON.parse((await discover(project)).stdout).targets).toMatchObject([{ id: 'a.test.js' }]);

  const fails = async (cause) =>
    expect(await discover(project)).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(cause) });
  rmSync(project.path('a.test.js'));
  await fails(/^ *The run failed, but no test file did/m);
  project.write('vitest.config.js', 'throw new Error("bad config");');
  await fails(/bad config/);
  rmSync(project.path('node_modules'), { recursive: true });
  await fails(/No such file/);
});
