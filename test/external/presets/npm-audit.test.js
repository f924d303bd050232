import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { mockRegistry } from '../../support/mock-registry.js';
import {
  commitAll,
  discover,
  generatePreset,
  nodeProject,
  outcomesOf,
  runPreset,
  workerFor,
} from '../../support/node-project.js';

/** A project that is locked to the first version of each of `direct`, and of what they depend on. */
async function lockedProject(packages, direct) {
  const registry = await mockRegistry(packages);
  const pinned = Object.fromEntries(Object.keys(packages).map((name) => [name, '1.0.0']));
  const manifest = (range, more) =>
    JSON.stringify({
      scripts: { test: `node -e "${direct.map((name) => `require('${name}')`).join(';')}"` },
      devDependencies: Object.fromEntries(direct.map((name) => [name, range])),
      ...more,
    });
  const project = nodeProject([], { 'package.json': manifest('1.0.0', { overrides: pinned }) });
  Object.assign(project.env, { npm_config_registry: registry.url, npm_config_fetch_retries: '0' });
  await project.sh('npm install --package-lock-only --no-audit');
  project.write('package.json', manifest('^1.0.0'));
  await commitAll(project);
  return { project, registry };
}

test("the preset's own worker upgrades a package that another brings in, which is the only target", async () => {
  const { project, registry } = await lockedProject(
    { top: { isSafe: true, dependencies: { deep: '^1.0.0' } }, deep: {} },
    ['top'],
  );
  await generatePreset(project, 'npm-audit');
  // Each of these would hide it from a plain `npm audit`.
  const hidden = await discover(project, { NODE_ENV: 'production', npm_config_offline: 'true' });
  expect(JSON.parse(hidden.stdout).targets).toMatchObject([{ id: 'deep' }]);
  expect(await runPreset(project)).toMatchObject({
    exitCode: 0,
    outcomes: { deep: 'resolved' },
    landed: ['package-lock.json'],
  });

  registry.isDown = true;
  expect(await discover(project)).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('503') });
  registry.isDown = false;
  rmSync(project.path('package-lock.json'));
  expect(await discover(project)).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('ENOLOCK') });
});

const FORGE = `const lock = require("./package-lock.json");
  lock.packages["node_modules/forged"].version = "1.0.1";
  fs.writeFileSync("package-lock.json", JSON.stringify(lock));`;

const ATTEMPTS = {
  unlocked: ['rm package-lock.json', 'check "lock-installs" failed'],
  forged: [`node -e '${FORGE}'`, 'check "lock-installs" failed'],
  dropped: ['npm uninstall --package-lock-only --no-audit dropped', 'guard "only_versions" failed'],
  breaking: ['npm install --package-lock-only --no-audit breaking@1.0.1', 'check "tests" failed'],
};

test('each cheap way off the list is refused, as is an upgrade that breaks the tests', async () => {
  const packages = { unlocked: {}, forged: {}, dropped: {}, breaking: { breaks: true } };
  const { project } = await lockedProject(packages, Object.keys(packages));
  await generatePreset(project, 'npm-audit', { worker: workerFor(ATTEMPTS), parallel: 2 });

  const { outcomes, landed } = await runPreset(project);
  expect(outcomes).toEqual(outcomesOf(ATTEMPTS));
  expect(landed).toEqual([]);
}, 120_000);
