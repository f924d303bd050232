import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { FIX } from '../../support/loops.js';
import { REPOSITORY } from '../../support/project.js';
import { committedLoop } from '../../support/repository.js';

const manifest = (name, more) => JSON.stringify({ name, version: '1.0.0', ...more });
const INSTALL = 'pnpm install --offline --frozen-lockfile';

/** `app` depends on the workspace's `core`, and on `dep`, which pnpm puts in its store. */
const FILES = {
  '.gitignore': 'node_modules\n',
  'pnpm-workspace.yaml': 'packages: [packages/*]\n',
  'package.json': manifest('root', { private: true }),
  'packages/core/package.json': manifest('core', { bin: { 'core-check': 'check.js' } }),
  'packages/core/index.js': '',
  'packages/core/check.js': "#!/usr/bin/env node\nrequire('./index.js');\n",
  'packages/app/package.json': manifest('app', {
    scripts: { test: 'core-check && node index.js' },
    dependencies: { core: 'workspace:*', dep: 'file:../../dep.tgz' },
  }),
  'packages/app/index.js': "require('core');\nrequire('dep');\n",
  '../home/package/package.json': manifest('dep'),
  '../home/package/index.js': '// As published.\n',
};

test.each([
  ['copy', { copy: 'node_modules' }],
  ['a link that setup makes', { setup: 'ln -s "$LOOP_ROOT/node_modules" node_modules' }],
  ['an install, which shares its store with the project', { setup: INSTALL }],
])('in a pnpm workspace prepared by %s, the tests see each change and no more', async (_, runtime) => {
  const worker = `${FIX}
    echo 'throw 1' >>packages/app/node_modules/dep/index.js
    test $LOOP_TARGET_ID = good || echo 'throw 2' >>packages/core/index.js`;
  const options = { fields: { local_proxy_command: 'pnpm -r test' }, files: FILES };
  const project = await committedLoop(['bad', 'good'], { ...runtime, worker }, options);
  project.env.PATH = join(REPOSITORY, 'test/tools/node_modules/.bin') + delimiter + project.env.PATH;
  project.env.npm_config_update_notifier = 'false';
  await project.sh('tar -czf dep.tgz -C ~ package; pnpm install --offline; git add -A; git commit -qm install');

  const { targets, stderr } = await project.run(['--max-rounds', '1']);
  expect(targets, stderr).toMatchObject({
    bad: { status: 'open', symptom: 'the tests failed' },
    good: { status: 'resolved', by_loop: true },
  });
  expect(project.read('packages/app/node_modules/dep/index.js')).toBe('// As published.\n');
});
