import { createProject } from './project.js';

const CHECK = {
  name: 'check',
  run: (project, args = [], options = {}) =>
    project.cli(['check', project.path('loops/todo.loop.yaml'), ...args], options),
};

const DRIVER = {
  name: 'the driver',
  run: (project, args = [], options = {}) =>
    project.exec('bash', [project.path('loops/todo-driver.sh'), ...args], options),
};

export const INSPECTORS = [CHECK, DRIVER];

export async function loopWith(answers, files) {
  const project = createProject({ 'todo/a': '', ...files });
  await project.generate(answers);
  return project;
}

/** Runs `check` and the driver with --json, side by side. */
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
