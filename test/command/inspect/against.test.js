import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createProject } from '../../support/project.js';

/** A loop with no `copy`, whose tool is in an ignored node_modules and prints absolute paths. */
async function committed(fields) {
  const project = createProject({
    '.gitignore': 'node_modules\n',
    'node_modules/.bin/lint': `#!/bin/sh\ngrep -rn . "$PWD/src" | sed -E 's/:([a-z]+)$/: error: bad [\\1]/'\n`,
    'src/a': 'one\ntwo\n',
  });
  const command = { run: 'node_modules/.bin/lint', format: 'gnu' };
  project.writeSpec({ target_discovery_command: command, target_identity_key: 'file', ...fields });
  await project.sh('git init -q && git add -A && git commit -qm start');
  return project;
}

test('findings that move or go are no gain, and nothing is changed', async () => {
  const project = await committed();
  project.write('src/a', '\n\ntwo\n');
  const snapshot = () => project.sh('find . -type f -exec cksum {} + | sort');
  const before = await snapshot();
  const { exitCode, stdout } = await project.cli(['check', '--against', 'HEAD']);
  expect(stdout).toBe(
    'HEAD has 2 findings in 1 target. The working tree has 1 finding in 1 target.\nNothing was gained.',
  );
  expect(exitCode).toBe(0);
  expect(await snapshot()).toBe(before);
  expect(readdirSync(project.tmp)).toEqual([]);
});

test('more of one rule is a gain, even if the total is the same', async () => {
  const project = await committed();
  project.write('src/a', 'two\ntwo\n');
  project.write('src/b', 'one\n');
  const { exitCode, stdout, stderr } = await project.cli(['check', '--against', 'main', '--json']);
  expect(exitCode).toBe(1);
  const report = JSON.parse(stdout);
  expect(report).toMatchObject({ finding_count: 3, against: { ref: 'main', finding_count: 2 } });
  expect(report.gained.sort((a, b) => a.id.localeCompare(b.id))).toMatchObject([
    { id: 'src/a', rule: 'two', before: 1, after: 2 },
    { id: 'src/b', rule: 'one', before: 0, after: 1 },
  ]);
  expect(stderr).toContain('src/b: one went from 0 to 1\n    src/b:1: bad');
});

test('one finding that is fixed does not make up for a new one of the same rule', async () => {
  const project = await committed();
  await project.sh(
    'printf "one\\ntwo\\nthree\\n" >src/a && git commit -qam three && printf "two\\nthree\\none\\n" >src/a',
  );
  const { exitCode, stdout } = await project.cli(['check', '--against', 'HEAD']);
  expect(stdout).toContain('src/a: one has 1 new finding\n    src/a:3: bad');
  expect(exitCode).toBe(1);
});

test.each([
  ['mv src/a src/b', undefined],
  ['git mv src/a "src/b é" && git commit -qm move', undefined],
  ['mv src/a src/b', { target_discovery_command: 'grep -rn one src', target_identity_key: 'line' }],
])('a file that is moved keeps its old findings: %s', async (move, fields) => {
  const project = await committed(fields);
  await project.sh(`git tag before && ${move}`);
  expect(await project.cli(['check', '--against', 'before'])).toMatchObject({ exitCode: 0 });
});

test('in a shallow clone, a missing commit is explained, and a fetched one is compared by its targets', async () => {
  const project = await committed({ target_discovery_command: 'ls src', target_identity_key: 'line' });
  await project.sh('git switch -qc topic && touch src/new && git add -A && git commit -qm more');
  await project.sh('git clone -q --depth=1 "file://$PWD" ../clone');
  const inClone = (ref) => project.cli(['check', `--against=${ref}`], { cwd: project.path('../clone') });
  expect(await inClone('origin/main')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('git fetch') });
  expect((await inClone('--all')).exitCode).toBe(2);
  await project.sh('git -C ../clone fetch -q --depth=1 origin main');
  expect(await inClone('FETCH_HEAD')).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/Gained:\n {2}new$/),
  });
});

test('a discovery that fails at the commit says what the checkout lacks', async () => {
  const project = await committed({ target_discovery_command: 'cat list', target_identity_key: 'line' });
  project.write('list', 'a\n');
  const { exitCode, stderr } = await project.cli(['check', '--against', 'HEAD']);
  expect(exitCode).toBe(1);
  expect(stderr).toMatch(/not in a checkout of HEAD.*copy: \[.*list/s);
});

test('a tool that stopped early is not taken to have found nothing new', async () => {
  const project = await committed();
  await project.sh('echo syntax >src/a && git commit -qam broken');
  const { exitCode, stderr } = await project.cli(['check', '--against', 'HEAD']);
  expect(exitCode).toBe(1);
  expect(stderr).toContain('what was gained is unknown');
});
