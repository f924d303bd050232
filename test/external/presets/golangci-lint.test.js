import { expect, test } from 'vitest';
import { auditPreset, commitAll, discover, generatePreset, runPreset } from '../../support/node-project.js';
import { createProject } from '../../support/project.js';
import { withGo } from '../../support/toolchains.js';

const wasteful = (name) => `func ${name}() int {\n\tn := 1\n\tn = 2\n\treturn n\n}\n`;
const FILES = {
  'go.mod': 'module shop\n\ngo 1.21\n',
  // Both settings under `issues` would spoil the list.
  '.golangci.yml':
    'version: "2"\nlinters: { default: none, enable: [ineffassign, misspell] }\nissues: { fix: true, new: true }\n',
  'many/many.go': `package many\n\n${['A', 'B', 'C', 'D', 'E'].map(wasteful).join('\n')}`,
  'cart/cart.go': 'package cart\n\n// Total is the langauge of money.\nfunc Total() int {\n\treturn 6\n}\n',
  'cart/cart_test.go':
    'package cart\n\nimport "testing"\n\nfunc TestTotal(t *testing.T) {\n\tif Total() != 6 {\n\t\tt.Fatal("wrong")\n\t}\n}\n',
};
const byRule = async (project) => JSON.parse((await discover(project)).stdout).findings_by_rule;

test('every finding is listed by its linter, the fixer lands in a checkout, and no shortcut does', async () => {
  const project = await withGo(createProject(FILES));
  await commitAll(project);
  await generatePreset(project, 'golangci-lint');
  expect(await byRule(project)).toEqual([
    { rule: 'ineffassign', count: 5 },
    { rule: 'misspell', count: 1 },
  ]);
  expect(await project.sh('git diff --name-only')).toBe('');
  expect((await auditPreset(project)).lands).toEqual([]);
  expect(await runPreset(project)).toMatchObject({
    outcomes: { 'cart/cart.go': 'resolved' },
    landed: ['cart/cart.go'],
  });

  project.write('cart/more.go', 'package cart\n\nvar More = (\n');
  expect((await discover(project)).stderr).toContain('A fatal finding stopped the tool');
}, 400_000);

test('a plain "golangci-lint run" is completed, and its text names the linters', async () => {
  const project = await withGo(createProject({ 'go.mod': FILES['go.mod'], 'many.go': FILES['many/many.go'] }));
  await project.generate({
    target_discovery_command: { run: 'golangci-lint run', format: 'gnu' },
    target_identity_key: 'file',
  });
  expect(await byRule(project)).toEqual([{ rule: 'ineffassign', count: 5 }]);
});
