import { FIX } from './loops.js';
import { createProject } from './project.js';

/**
 * A `todo` loop over repositories in `repos/`, each given with the ids of its targets. It lands on a branch, and has no sandbox,
 * so its commands can leave word in LOOP_HOME.
 */
export async function repositoriesLoop(repositories, runtime = {}, fields = {}) {
  const names = Object.keys(repositories);
  const project = createProject({ 'list.txt': names.map((name) => `repos/${name}\n`).join('') });
  for (const [name, ids] of Object.entries(repositories))
    for (const id of ['.keep', ...ids]) project.write(`repos/${name}/todo/${id}`, '');
  await project.sh(
    `for r in ${names.join(' ')}; do (cd repos/$r && git init -q && git add -A && git commit -qm start); done`,
  );
  const usual = { repositories: 'cat list.txt', land: { to: 'branch' }, sandbox: 'none', guards: [], backoff: '1ms' };
  project.configure = (more = {}) =>
    project.writeSpec({ version: 2, ...fields, runtime: { ...usual, worker: FIX, ...runtime, ...more } });
  project.configure();

  project.json = async (...args) => {
    const { exitCode, stdout, stderr } = await project.cli([...args, '--json']);
    return { exitCode, stderr, ...(stdout && JSON.parse(stdout)) };
  };
  /** What `status` says of each repository. */
  project.states = async () =>
    Object.fromEntries((await project.json('status')).repositories.map(({ name, state }) => [name, state]));
  project.leftIn = async (name) =>
    (await project.sh(`git -C repos/${name} ls-tree --name-only loop/todo:todo`)).split('\n').slice(1);
  return project;
}

/** After one run: `api` is done, `shop` half migrated, `legacy` stuck, `docs` had nothing to do, and `gone` is no folder. */
export async function mixedMigration() {
  const worker = `case $LOOP_TARGET_ID in hard) echo "no rule for $LOOP_REPOSITORY"; exit 1 ;; *) ${FIX} ;; esac`;
  const project = await repositoriesLoop(
    { api: ['a', 'b'], shop: ['a', 'hard'], legacy: ['hard'], docs: [] },
    { worker, parallel: 2 },
    { fail_condition_rule: { threshold: 1 } },
  );
  project.write('list.txt', `repos/gone\r\n\r\n${project.read('list.txt')}./repos/api/\r\n`);
  project.result = await project.json('run');
  return project;
}
