import { expect, test } from 'vitest';
import {
  auditPreset,
  commitAll,
  discover,
  generatePreset,
  nodeProject,
  runPreset,
} from '../../support/node-project.js';

const TEXT = `.substr('$&'.length`;
const CODE = `export const rest = (text) => text${TEXT})${TEXT});\n`;
const TEST = `import assert from 'node:assert';
import { test } from 'node:test';
import { rest } from '../rest.js';
test('cuts', () => assert.equal(rest('abcde'), 'e'));
`;

test("each use of the text is a finding, except in the loop's own files; a fix lands, and no shortcut does", async () => {
  const project = nodeProject([], {
    'package.json': '{"type": "module", "scripts": {"test": "node --test"}}',
    'CHANGELOG.md': TEXT,
    'rest.js': CODE,
    'test/rest.test.js': TEST,
  });
  const worker = 'code=$(cat "$LOOP_TARGET_ID"); echo "${code/substr/slice}" >"$LOOP_TARGET_ID"';
  await generatePreset(project, `pattern=${TEXT}`, { worker });
  await commitAll(project);

  expect(JSON.parse((await discover(project)).stdout).targets).toMatchObject([{ id: 'rest.js', finding_count: 2 }]);
  expect((await auditPreset(project)).lands).toEqual([]);
  expect(await runPreset(project)).toMatchObject({ exitCode: 0, outcomes: { 'rest.js': 'resolved' } });
  expect(project.read('rest.js')).toBe(CODE.replaceAll('substr', 'slice'));
});

test('in a mixed repository, the tests of the language that a target is in guard it', async () => {
  const project = nodeProject([], {
    '.gitignore': '__pycache__/\n',
    'package.json': '{"scripts": {"test": "exit 0"}}',
    'go.mod': 'module shop\n',
    'cart.py': 'def total():\n    old_name = 6\n    return old_name\n',
    'test_cart.py': 'from cart import total\n\n\ndef test_total():\n    assert total() == 6\n',
  });
  await commitAll(project);
  await generatePreset(project, 'pattern=old_name', { worker: 'sed -i "s/old_name/sum/; s/6/7/" cart.py' });
  expect(await runPreset(project)).toMatchObject({
    outcomes: { 'cart.py': expect.stringMatching(/test/) },
    landed: [],
  });
});
