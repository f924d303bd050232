import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createProject, REPOSITORY } from '../../support/project.js';

test('fixes land with real ESLint, whose ids are absolute paths and which needs setup', {
  timeout: 180_000,
}, async () => {
  const project = createProject({ '.gitignore': 'node_modules/\n' });
  cpSync(join(REPOSITORY, 'demo/project'), project.dir, { recursive: true });
  await project.sh('rm src/{catalogue,discount,item,receipt,stock}.js test/*');
  const eslint = 'node_modules/.bin/eslint';
  const setup = `ln -s '${join(REPOSITORY, 'node_modules')}' node_modules`;
  await project.generate({
    target_discovery_command: { run: `${eslint} --quiet -f json "\${LOOP_TARGET_ID:-src}"`, ok_exit_codes: [0, 1] },
    target_identity_key: 'filePath',
    fail_condition_rule: { threshold: 1 },
    // The path in the record has to lead into the worktree, or this would edit the user's checkout.
    runtime: {
      worker: `${eslint} --fix "$(jq -r .filePath "$LOOP_TARGET_FILE")"`,
      isolation: 'worktree',
      setup,
      parallel: 2,
    },
  });
  await project.sh(`git init -q && git add -A && git commit -qm start && ${setup}`);

  const { exitCode, stdout } = await project.cli(['run', '--json']);
  expect(JSON.parse(stdout).targets.map(({ id, status }) => `${id} ${status}`)).toEqual([
    'src/cart.js resolved',
    'src/money.js resolved',
    'src/tax.js stuck',
  ]);
  expect(exitCode).toBe(3);
  expect((await project.sh('git log --format= --name-only HEAD~2..')).split('\n').sort()).toEqual([
    'src/cart.js',
    'src/money.js',
  ]);
  expect(await project.sh('git status --porcelain --untracked-files=no')).toBe('');
});
