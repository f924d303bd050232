import { cpSync, existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, expect, test } from 'vitest';
import { FIX } from '../support/loops.js';
import { ANSWERS, createProject, REPOSITORY } from '../support/project.js';

const SLOW = 300_000;

// npm keeps the caller's environment, for its registry and its cache.
const npm = (cwd, ...args) => execa('npm', [...args, '--no-audit', '--no-fund', '--prefer-offline'], { cwd });

let source;

// A repository of the working tree's files, so that packing and building leave the real dist/ alone.
beforeAll(async () => {
  source = createProject();
  const { stdout } = await execa('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: REPOSITORY,
  });
  for (const file of stdout.split('\0').filter((name) => name && existsSync(join(REPOSITORY, name)))) {
    cpSync(join(REPOSITORY, file), source.path(file));
  }
  await source.sh('git init -q && git add -A && git commit -qm copy');
});

async function installAndRun(specifier) {
  const project = createProject({ 'package.json': '{"type":"module"}', 'todo/a': '' });
  await npm(project.dir, 'install', specifier);
  const command = project.path('node_modules/.bin/create-loop');
  await project.exec(command, ['--answers', '-'], { input: JSON.stringify(ANSWERS), reject: true });
  const { exitCode, all } = await project.exec(command, ['run', '--worker', FIX]);
  expect(all).toContain('Fixed 1: a');
  expect(exitCode).toBe(0);
  return project;
}

test('installed from a git URL, it generates and runs a loop', () => installAndRun(`git+file://${source.dir}`), SLOW);

test(
  'the demo builds itself and ends as the README says; the packed package works, typed library and all',
  async () => {
    // The demo installs with the script that `npm run test:external` has just used.
    symlinkSync(join(REPOSITORY, 'node_modules'), source.path('node_modules'));
    const { stdout } = await execa('npm', ['run', 'demo'], {
      cwd: source.dir,
      env: { TMPDIR: source.tmp, npm_config_prefer_offline: 'true' },
    });
    const [, shown] = /^\$ npm run demo\n([^`]+)/m.exec(source.read('README.md'));
    for (const part of shown.split('…\n')) expect(stdout).toContain(part);

    await npm(source.dir, 'pack');
    const project = await installAndRun(source.path(await source.sh('ls *.tgz')));
    project.write('todo/b', '');
    project.write(
      'use.ts',
      `import { loadLoop, type RunReport, runLoop } from 'create-loop';
const report: RunReport = await runLoop(loadLoop('todo'), { worker: ${JSON.stringify(FIX)} });
// @ts-expect-error The types are real, not any.
report.targets[0]?.status satisfies number;
console.log(report.exit, report.targets.map(({ id, status }) => id + ' ' + status).join());`,
    );
    const types = [
      '--lib',
      'es2023',
      '--skipDefaultLibCheck',
      '--types',
      'node',
      '--typeRoots',
      join(REPOSITORY, 'node_modules/@types'),
    ];
    const compiled = await project.exec(join(REPOSITORY, 'node_modules/.bin/tsc'), [
      '--strict',
      '--module',
      'nodenext',
      ...types,
      'use.ts',
    ]);
    expect(compiled.all).toBe('');
    expect((await project.exec('node', ['use.js'])).all).toBe('0 b resolved');
  },
  SLOW,
);
