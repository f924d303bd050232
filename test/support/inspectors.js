import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createProject, REPOSITORY } from './project.js';

const TOOLS = join(REPOSITORY, '.tools/bin');

function driverWith(name, PATH) {
  const run = (project, args = [], options = {}) =>
    project.exec('bash', [project.path('loops/todo-driver.sh'), ...args], {
      ...options,
      env: { PATH, ...options.env },
    });
  return { name, run };
}

export const CHECK = {
  name: 'check',
  run: (project, args = [], options = {}) =>
    project.cli(['check', project.path('loops/todo.loop.yaml'), ...args], options),
};

/** The driver, once for each jq that is installed. */
export const DRIVERS = [
  driverWith('the driver', process.env.PATH),
  ...(existsSync(join(TOOLS, 'jq')) ? [driverWith('the driver on a current jq', `${TOOLS}:${process.env.PATH}`)] : []),
];

export const INSPECTORS = [CHECK, ...DRIVERS];

export async function loopWith(answers, files) {
  const project = createProject({ 'todo/a': '', ...files });
  await project.generate(answers);
  return project;
}

/** Runs `check` and each driver with --json, side by side. */
export function inspectWithAll(project, args = [], options = {}) {
  return Promise.all(
    INSPECTORS.map(async ({ name, run }) => {
      const { exitCode, stdout, stderr } = await run(project, ['--json', ...args], options);
      return { name, exitCode, stdout, stderr, report: stdout ? JSON.parse(stdout) : undefined };
    }),
  );
}

export const idsOf = (report) => report?.targets.map(({ id }) => id);
export const jsonLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');
