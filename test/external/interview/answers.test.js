import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, expect, test } from 'vitest';
import { SHORTCUT_NAMES } from '../../../src/author/audit/report.ts';
import { converse, reach, withOnlyAgents } from '../../support/conversation.js';
import { createProject, REPOSITORY } from '../../support/project.js';
import { openShell } from '../../support/terminal.js';

const npm = (cwd, ...args) => execa('npm', [...args, '--no-audit', '--no-fund', '--prefer-offline'], { cwd });

let command;

// A copy is packed, without its scripts, so that dist/ is not built again while other tests use it.
beforeAll(async () => {
  const { scripts: _, ...manifest } = JSON.parse(readFileSync(join(REPOSITORY, 'package.json'), 'utf8'));
  const source = createProject({ 'package.json': JSON.stringify(manifest) });
  for (const name of manifest.files) cpSync(join(REPOSITORY, name), source.path(name), { recursive: true });
  const { stdout: tarball } = await npm(source.dir, 'pack', '--silent');
  const prefix = createProject().dir;
  await npm(prefix, 'install', '--global', '--prefix', prefix, source.path(tarball));
  command = join(prefix, 'bin/create-loop');
}, 300_000);

/** A project whose `fix = true` makes a bare `ruff check` rewrite it. */
async function startInPythonProject() {
  const project = createProject({
    '.gitignore': '__pycache__/\n',
    'pyproject.toml': '[tool.ruff]\nfix = true\n\n[tool.pytest.ini_options]\npythonpath = ["."]\n',
    'shop/__init__.py': '',
    'shop/cart.py': 'import os\nimport sys\n\n\ndef total(prices):\n    return sum(prices)\n',
    'shop/tax.py': 'import math\n\n\ndef with_tax(amount):\n    return amount * 2\n',
    'tests/test_shop.py': `from shop.cart import total
from shop.tax import with_tax


def test_total():
    assert with_tax(total([1, 2])) == 6
`,
  });
  await project.sh('git init -q && git add -A && git commit -qm start');
  return { project, terminal: await openShell(project, [command], { rows: 200, env: withOnlyAgents([]) }) };
}

/** Runs the loop to its end, and returns the screen and the number of answers that it all took. */
async function runToEnd(terminal, project) {
  // The audit comes first, with a row for each shortcut.
  for (const name of SHORTCUT_NAMES) await terminal.waitFor(new RegExp(`^${name} +(refused|n/a) `, 'm'));
  expect(await reach(terminal, 'Run it now')).toContain('It lists 2 targets with 3 findings.');
  expect(await project.sh('git status --short')).toBe('?? loops/');
  await terminal.type('y');
  await terminal.waitFor('Fixed 2: shop/cart.py, shop/tax.py');
  expect(await terminal.exitCode()).toBe(0);
  expect(await project.sh('git show HEAD:shop/cart.py HEAD:shop/tax.py')).not.toContain('import');
  const screen = await terminal.screen('-S', '-');
  // Each answer leaves a line that starts with a tick and holds a question.
  return { screen, answers: screen.match(/^✔ .*\?/gm).length };
}

test('with a preset, five answers lead to a finished run', async () => {
  const { project, terminal } = await startInPythonProject();
  await converse(
    terminal,
    ['from a preset[^]*❯ ruff', ''],
    ['really done', ''],
    ['Who does', ''],
    ['Ready to draft', ''],
  );
  expect((await runToEnd(terminal, project)).answers).toBe(5);
});

test('without a preset, ten answers lead to an audit and a finished run', async () => {
  const { project, terminal } = await startInPythonProject();
  await converse(
    terminal,
    ['from a preset', ['-l', 'Start']],
    ['from a preset[^]*❯ Start from nothing', ''],
    ['lists the targets', 'ruff check'],
    ['Add the options', ''],
    ['Is that right', ''],
    ['really done', 'No noqa comment was added, and the tests still pass'],
    ['Who does', ''],
    ['works on one target', 'ruff check --fix "$LOOP_TARGET_ID"'],
    ['Where should it work', ''],
    ['Ready to draft', ''],
  );
  const { screen, answers } = await runToEnd(terminal, project);
  expect(answers).toBe(10);
  expect(screen).toMatch(/This loop\s+has.*no_suppressions.*tests/s);
  expect(screen).toMatch(/^suppress +refused +no_suppressions/m);
  expect(screen).toContain('17 shortcuts played, and none lands.');
});
