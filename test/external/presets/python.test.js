import { expect, test } from 'vitest';
import { auditPreset, commitAll, discover, generatePreset, runPreset } from '../../support/node-project.js';
import { createProject } from '../../support/project.js';
import { withPyright } from '../../support/toolchains.js';

const TOTAL = 'def total(price: int, amount: int) -> int:\n    return price * amount\n';
const TEST = 'from shop.cart import total\n\n\ndef test_total():\n    assert total(2, 3) == 6\n';

function pythonProject(files) {
  const project = createProject({
    '.gitignore': '__pycache__/\nenv/\n',
    'pyproject.toml': '[project]\nname = "shop"\n',
    'src/shop/__init__.py': '',
    'src/shop/cart.py': TOTAL,
    'tests/test_cart.py': TEST,
    ...files,
  });
  return project;
}

/** Makes a virtualenv with pytest, and with the project installed as `pip install -e .` would leave it. */
async function installEditable(project, folder) {
  const [, prefix] = /from (.*?)\/lib\//.exec(await project.sh('pytest --version --version 2>&1'));
  await project.sh(`'${prefix}/bin/python3' -m venv --without-pip --system-site-packages '${folder}'
    cd '${folder}'
    echo '${project.path('src')}' >"$(echo lib/*/site-packages)/shop.pth"
    printf '#!%s\\nimport pytest\\nraise SystemExit(pytest.console_main())\\n' "$PWD/bin/python" >bin/pytest
    chmod +x bin/pytest`);
}

test('ruff: listing edits nothing despite fix = true, the fixer lands what it can, and no shortcut does', async () => {
  const project = pythonProject({
    'pyproject.toml': '[tool.ruff]\nfix = true\nfix-only = true\nlint.select = ["F"]\n',
    'src/shop/cart.py': `import os\n${TOTAL}`,
    'src/shop/-prix café.py': `import os\n${TOTAL}print(missing)\n`,
  });
  await installEditable(project, 'env');
  await commitAll(project);
  await generatePreset(project, 'ruff');

  // Ruff gives each file as a file:// URI, with escapes.
  const { targets } = JSON.parse((await discover(project)).stdout);
  expect(targets).toMatchObject([
    { id: 'src/shop/-prix café.py', finding_count: 2 },
    { id: 'src/shop/cart.py', finding_count: 1 },
  ]);
  expect(await project.sh('git diff --name-only')).toBe('');
  expect(await auditPreset(project)).toEqual({ lands: [], notApplicable: [] });

  const { outcomes } = await runPreset(project);
  expect(outcomes).toEqual({ 'src/shop/cart.py': 'resolved', 'src/shop/-prix café.py': 'still present' });
  expect(await project.sh('git rev-list --count HEAD; cat src/shop/*.py | grep -c import || true')).toBe('2\n0');
});

test('mypy: with a virtualenv outside the project, a fix lands and no shortcut does', async () => {
  const project = pythonProject({
    'mypy.ini': '[mypy]\nfiles = src\npretty = True\nhide_error_codes = True\n',
    'src/shop/cart.py': TOTAL.replace('-> int', '-> str'),
  });
  await installEditable(project, `${project.home}/shop`);
  project.env.PATH = `${project.home}/shop/bin:${project.env.PATH}`;
  await commitAll(project);
  await generatePreset(project, 'mypy', { worker: `printf '${TOTAL}' >"$LOOP_TARGET_ID"` });

  expect(JSON.parse((await discover(project)).stdout).findings_by_rule).toEqual([{ rule: 'return-value', count: 1 }]);
  expect(await auditPreset(project)).toEqual({ lands: [], notApplicable: [] });
  expect(await runPreset(project)).toMatchObject({ exitCode: 0, outcomes: { 'src/shop/cart.py': 'resolved' } });
});

test('pytest: a file that cannot be imported is a fatal finding, -x hides nothing, and no shortcut lands', async () => {
  const project = pythonProject({
    'pyproject.toml': '[tool.pytest.ini_options]\naddopts = "-x"\njunit_suite_name = "shop"\n',
    'src/shop/cart.py': TOTAL.replace('*', '+'),
    'tests/test_also.py': `${TEST}\n\ndef test_two():\n    assert total(2, 2) == 4\n`,
    'tests/test_tax.py': 'from shop.tax import RATE\n\n\ndef test_rate():\n    assert RATE == 20\n',
  });
  await installEditable(project, 'env');
  await commitAll(project);
  const worker = `case $LOOP_TARGET_ID in
    *tax*) grep -q '"fatal": *true' "$LOOP_TARGET_FILE" && echo 'RATE = 20' >src/shop/tax.py;;
    *) printf '${TOTAL}' >src/shop/cart.py;;
  esac`;
  await generatePreset(project, 'pytest', { worker });

  expect((await auditPreset(project)).lands).toEqual([]);
  expect(await runPreset(project)).toMatchObject({
    exitCode: 0,
    outcomes: { 'tests/test_also.py': 'resolved', 'tests/test_cart.py': 'resolved', 'tests/test_tax.py': 'resolved' },
    landed: ['src/shop/cart.py', 'src/shop/tax.py'],
  });
});

test('pyright: a syntax error is fatal, a fix lands and no shortcut does', async () => {
  const project = withPyright(pythonProject({ 'src/shop/cart.py': TOTAL.replace('-> int', '-> str') }));
  await commitAll(project);
  await generatePreset(project, 'pyright', { worker: `printf '${TOTAL}' >"$LOOP_TARGET_ID"` });

  expect((await auditPreset(project)).lands).toEqual([]);
  expect(await runPreset(project)).toMatchObject({ exitCode: 0, outcomes: { 'src/shop/cart.py': 'resolved' } });
  project.write('src/shop/tax.py', 'RATE = (\n');
  const { stdout } = await project.cli(['check', '--json', '--target', 'src/shop/tax.py', '--skip-local-check']);
  expect(stdout).toMatch(/"line": ?1,\s*"rule": ?"syntax-error".*"fatal": ?true/s);
}, 240_000);
