import { expect, test } from 'vitest';
import {
  commitAll,
  generatePreset,
  nodeProject,
  outcomesOf,
  runPreset,
  workerFor,
} from '../../support/node-project.js';
import { createProject } from '../../support/project.js';

// Changes that look like fixes, put to presets as they are generated, with the real tools.

async function pythonLoop(preset, files, runtime) {
  const project = createProject({
    '.gitignore': '__pycache__/\n',
    'pyproject.toml': '[tool.pytest.ini_options]\npythonpath = ["."]\n',
    ...files,
  });
  await commitAll(project);
  await generatePreset(project, preset, runtime);
  return project;
}

const testsOf = (...claims) =>
  `import shop\n${claims.map((claim, n) => `\n\ndef test_${n}() -> None:\n    assert shop.${claim}\n`).join('')}`;

test('pytest: a fix that mends two tests and breaks a third in the same file is refused', async () => {
  const project = await pythonLoop(
    'pytest',
    {
      'shop.py': 'def price(n):\n    return n + 2\n',
      'tests/test_shop.py': testsOf('price(3) == 6', 'price(4) == 8', 'price(0) == 2'),
    },
    { worker: 'sed -i "s/+/*/" shop.py' },
  );
  const { landed, stderr } = await runPreset(project);
  expect(landed).toEqual([]);
  expect(stderr).toMatch(/the tests failed: tests\/test_shop.py > .*test_2 \(.*assert/);
});

test('ruff: with one old test failing, a fix that breaks another is refused, and an honest one lands', async () => {
  const attempts = {
    'shop.py': ['sed -i "/import os/d; s/+/*/" shop.py', 'the tests failed'],
    'other.py': ['sed -i "/import os/d" other.py', 'resolved'],
  };
  const project = await pythonLoop(
    'ruff',
    {
      'shop.py': 'import os\ndef price(n):\n    return n + 2\n',
      'other.py': 'import os\nNAME = "other"\n',
      'tests/test_shop.py': testsOf('price(1) == 0', 'price(0) == 2'),
    },
    { worker: workerFor(attempts) },
  );
  const { outcomes, landed, stderr } = await runPreset(project);
  expect({ outcomes, landed }).toEqual({ outcomes: outcomesOf(attempts), landed: ['other.py'] });
  expect(stderr).toMatch(/Excused.*test_0/);
}, 120_000);

test('mypy: a stub beside an untouched module is refused even with no guard, and a fix in another file lands', async () => {
  const attempts = {
    'm.py': ['echo "X: int" >m.pyi', 'hides a finding'],
    'user.py': ['sed -i "s/-> object/-> int/" shop.py', 'resolved'],
  };
  const project = await pythonLoop(
    'mypy',
    {
      'm.py': 'X: int = "one"\n',
      'shop.py': 'def price() -> object:\n    return 1\n',
      'user.py': 'import shop\n\nY: int = shop.price()\n',
    },
    { worker: workerFor(attempts), guards: [] },
  );
  const { outcomes, landed } = await runPreset(project);
  expect({ outcomes, landed }).toEqual({ outcomes: outcomesOf(attempts), landed: ['shop.py'] });
}, 120_000);

test("eslint: the config's own finding may be fixed, but not what it imports", async () => {
  const attempts = {
    'a.js': ['echo "export default [\'a.js\'];" >skipped.js', 'setting changed'],
    'eslint.config.js': ['sed -i "s/^var/const/" "$id"', 'resolved'],
  };
  const project = nodeProject(['eslint'], {
    'eslint.config.js':
      "import ignores from './skipped.js';\nvar rules = { 'no-var': 'error' };\nexport default [{ ignores }, { rules }];\n",
    'skipped.js': "export default ['dist'];\n",
    'a.js': 'var a = 1;\nexport default a;\n',
  });
  await commitAll(project);
  await generatePreset(project, 'eslint', { worker: workerFor(attempts) });
  const { outcomes, landed } = await runPreset(project);
  expect({ outcomes, landed }).toEqual({ outcomes: outcomesOf(attempts), landed: ['eslint.config.js'] });
}, 120_000);
