import { expect, test } from 'vitest';
import { FIX } from '../../support/loops.js';
import { committedLoop } from '../../support/repository.js';

/** What pip leaves in site-packages for `pip install -e .`, given the folder of the package. */
const INSTALLS = {
  pth: (source) => ({ 'shop.pth': `${source}\n` }),
  finder: (source) => ({
    '__editable__.shop.pth': 'import __editable___shop_finder\n',
    '__editable___shop_finder.py': `import sys\nsys.path.append('${source}')\n`,
  }),
};

/** The change for the target `bad` breaks the package, and the one for `good` does not. */
async function pythonLoop(virtualenv, { install = 'pth', source = 'src' } = {}) {
  const worker = `${FIX}; test $LOOP_TARGET_ID = good || echo 'raise RuntimeError' >>src/shop/__init__.py`;
  const files = { '.gitignore': '.venv\n__pycache__\n/loops\n', 'src/shop/__init__.py': '' };
  const project = await committedLoop(['bad', 'good'], { worker }, { files });
  await project.sh(`python3 -m venv --without-pip ${virtualenv}; ln -s project ../alias`);
  const packages = await project.sh(`echo ${virtualenv}/lib/*/site-packages`);
  for (const [name, text] of Object.entries(INSTALLS[install](project.path(source))))
    project.write(`${packages}/${name}`, text);
  project.write(`${virtualenv}/bin/pytest`, `#!${project.path(virtualenv)}/bin/python\nimport shop\n`);
  project.runWith = (local_proxy_command, runtime) => {
    project.configure(runtime, { local_proxy_command });
    return project.run(['--max-rounds', '1']);
  };
  return project;
}

function expectOnlyGoodToLand({ targets, stderr }) {
  expect(targets, stderr).toMatchObject({
    bad: { status: 'open', symptom: 'the tests failed' },
    good: { status: 'resolved', by_loop: true },
  });
}

function expectBrokenSetup({ exitCode, report }, ...phrases) {
  expect([exitCode, report.attempts]).toEqual([1, 0]);
  for (const phrase of phrases) expect(report.reason).toContain(phrase);
}

test.each(Object.keys(INSTALLS))(
  'in a copied virtualenv, an editable install by %s sees the change',
  async (install) => {
    const project = await pythonLoop('.venv', { install });
    expectBrokenSetup(await project.runWith('.venv/bin/pytest', { copy: [] }), 'cannot start', 'copy: [.venv]');
    expectOnlyGoodToLand(await project.runWith('.venv/bin/pytest'));
  },
);

test('a virtualenv that setup links, by any name, is copied', async () => {
  const project = await pythonLoop('.venv');
  expectOnlyGoodToLand(await project.runWith('env/bin/pytest', { setup: 'ln -s "$LOOP_ROOT/.venv" env' }));
});

test('an active virtualenv that was not copied ends the run, and the advice cures it', async () => {
  const project = await pythonLoop('.venv');
  project.env.PATH = `${project.path('.venv/bin')}:${project.env.PATH}`;
  expectBrokenSetup(
    await project.runWith('pytest', { copy: [] }),
    'imports src/shop/__init__.py from the project',
    'copy: [.venv]',
  );
  expectOnlyGoodToLand(await project.runWith('pytest', { copy: ['.venv'] }));
});

test.each([
  ['its path', 'src'],
  ['a link', '../alias/src'],
])('a virtualenv outside that reaches the project by %s ends the run, and the advice cures it', async (_, source) => {
  const project = await pythonLoop('../home/venv', { source });
  const refused = await project.runWith('~/venv/bin/pytest');
  expectBrokenSetup(refused, 'imports src/shop/__init__.py from the project');
  expectOnlyGoodToLand(await project.runWith(/export PYTHONPATH.*/.exec(refused.report.reason)[0]));
});
