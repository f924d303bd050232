import { expect, test } from 'vitest';
import {
  auditPreset,
  commitAll,
  discover,
  generatePreset,
  nodeProject,
  runPreset,
} from '../../support/node-project.js';

const CART = 'export function total(price, amount) {\n  let sum = price * amount;\n  return sum;\n}\n';
const MANY = 'debugger;\n'.repeat(30);

test("every finding is listed, the fixer lands what it can with the project's arguments, and no shortcut does", async () => {
  const project = nodeProject(['biome'], {
    'package.json': JSON.stringify({
      type: 'module',
      scripts: { lint: 'biome lint src', test: 'npm run lint && node --test' },
    }),
    'biome.json': '{}',
    'src/cart.js': CART,
    'src/-[many].js': MANY,
    'built.js': MANY,
    'test/cart.test.js':
      "import assert from 'node:assert';\nimport { test } from 'node:test';\nimport { total } from '../src/cart.js';\n\ntest('multiplies', () => assert.equal(total(2, 3), 6));\n",
  });
  await commitAll(project);
  await generatePreset(project, 'biome');
  expect(JSON.parse((await discover(project)).stdout).findings_by_rule).toEqual([
    { rule: 'lint/suspicious/noDebugger', count: 30 },
    { rule: 'lint/style/useConst', count: 1 },
  ]);
  expect((await auditPreset(project)).lands).toEqual([]);
  expect(await runPreset(project)).toMatchObject({ outcomes: { 'src/cart.js': 'resolved' }, landed: ['src/cart.js'] });

  project.write('biome.json', '{"linter": 1}');
  expect(await discover(project)).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('configuration') });
});
