import { randomUUID } from 'node:crypto';
import { createProject, until } from './project.js';
import { installSdk } from './temporal.js';

// The targets and the workers' own record are in $WORLD, which stands for what every machine can reach.
export const FIX = 'rm "$WORLD/todo/$LOOP_TARGET_ID"';
export const NOTE = 'echo "$LOOP_TARGET_ID $MACHINE" >>"$WORLD/attempts"';
export const WAIT = 'until [ -e "$WORLD/go" ]; do sleep 0.1; done';

/** A run's machine, with ways to add workers in checkouts of their own. All is ended when the test is. */
export function createFleet({ onTestFinished }, server, ids, runtime, fields = {}) {
  const world = createProject(Object.fromEntries([['todo/.keep', ''], ...ids.map((id) => [`todo/${id}`, ''])]));
  const flags = ['--temporal', server.address, '--task-queue', randomUUID()];

  function checkout(name, changes = {}) {
    const project = createProject();
    Object.assign(project.env, { WORLD: world.dir, MACHINE: name });
    const spec = { target_discovery_command: 'ls "$WORLD/todo"', ...fields, ...changes };
    project.writeSpec({ ...spec, runtime: { backoff: '1ms', ...runtime, ...changes.runtime } });
    installSdk(project.dir);
    return project;
  }

  function start(project, args, options) {
    const child = project.cli(args, options);
    const started = { child, project, said: '' };
    child.all.on('data', (chunk) => {
      started.said += chunk;
    });
    onTestFinished(async () => {
      child.kill('SIGKILL');
      await child;
    });
    return started;
  }

  const home = checkout('home');
  return {
    world,
    home,
    flags,
    attempts: () => world.lines('attempts'),
    outcomes: (id) => home.ledger().flatMap((row) => (row.target === id ? row.outcome : [])),
    run: (...args) => start(home, ['run', '--json', ...flags, ...args]),
    async addWorker(name, { args = [], prepare, ...changes } = {}) {
      const project = checkout(name, changes);
      await prepare?.(project);
      const worker = start(project, ['worker', ...flags, ...args]);
      await until(() => worker.said.includes('takes up to') || worker.child.exitCode !== null, 60_000);
      return worker;
    },
  };
}

/** A fleet whose targets are the files in `todo/` of a repository. Each worker has a clone, from which it cannot push. */
export async function createLandingFleet(context, server, ids, runtime, { fields, files = {} } = {}) {
  const fleet = createFleet(
    context,
    server,
    [],
    { isolation: 'worktree', sandbox: 'none', guards: [], ...runtime },
    { version: 2, target_discovery_command: 'ls todo', ...fields },
  );
  const { home, world, addWorker } = fleet;
  const todo = Object.fromEntries(['.keep', ...ids].map((id) => [`todo/${id}`, `${id}\n`]));
  for (const [name, content] of Object.entries({ '.gitignore': 'node_modules\n.env\nbuilt\n', ...todo, ...files }))
    home.write(name, content);
  const withOrigin = 'git init -q && git remote add origin "$WORLD/origin.git"';
  await home.sh(
    `git init -q --bare "$WORLD/origin.git" && ${withOrigin} && git add -A && git commit -qm start && git push -qu origin main`,
  );
  return {
    ...fleet,
    remoteRefs: () => world.sh("git -C origin.git for-each-ref --format='%(refname)'"),
    changed: () => home.sh('git diff --name-only origin/main HEAD'),
    addWorker: (name, { prepare, ...changes } = {}) =>
      addWorker(name, {
        ...changes,
        async prepare(machine) {
          await machine.sh(
            `${withOrigin} && git fetch -q && git checkout -qf main && git config remote.origin.pushurl none`,
          );
          await prepare?.(machine);
        },
      }),
  };
}

export async function reportOf({ child }) {
  const { stdout, stderr } = await child;
  if (!stdout) throw new Error(stderr);
  return JSON.parse(stdout);
}
