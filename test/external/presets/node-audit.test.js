import { expect, test } from 'vitest';
import { auditPreset, commitAll, generatePreset, nodeProject } from '../../support/node-project.js';

const PROJECT = {
  'package.json': '{"type": "module", "scripts": {"test": "node --test"}}',
  'src/cart.js': 'export function total(price, amount) {\n  var sum = price * amount;\n  return sum;\n}\n',
  'test/cart.test.js':
    "import assert from 'node:assert';\nimport { test } from 'node:test';\nimport { total } from '../src/cart.js';\n\ntest('multiplies', () => assert.equal(total(2, 3), 6));\n",
};

const FAILING = `import { expect, test } from 'vitest';
import { total } from '../src/cart.js';

test('multiplies', () => {
  expect(total(2, 3)).toBe(6);
});
test('has no negative total', () => {
  expect(total(2, -1)).toBe(0);
});
`;

const compilerOptions = { checkJs: true, strict: true, lib: ['es5'], types: [] };

test.each([
  ['eslint', 'eslint', { 'eslint.config.js': "export default [{ rules: { 'no-var': 'error' } }];\n" }],
  ['tsc-errors', 'tsc', { 'tsconfig.json': JSON.stringify({ compilerOptions, include: ['src'] }) }],
  [
    'failing-tests',
    'vitest',
    { 'package.json': '{"type": "module"}', 'vitest.config.js': 'export default {};', 'test/cart.test.js': FAILING },
  ],
])('%s passes audit', async (preset, tool, files) => {
  const project = nodeProject([tool], { ...PROJECT, ...files });
  await commitAll(project);
  await generatePreset(project, preset);
  expect(await auditPreset(project)).toEqual({ lands: [], notApplicable: [] });
});
