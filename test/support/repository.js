import { todoLoop } from './loops.js';

/** A `todoLoop` in a git repository, with everything committed. It has no sandbox, so its commands can leave word in HOME. */
export async function committedLoop(ids, runtime, { fields, files = {} } = {}) {
  const project = todoLoop(ids, { isolation: 'worktree', sandbox: 'none', ...runtime }, fields);
  for (const [name, content] of Object.entries(files)) project.write(name, content);
  await project.sh('git init -q && git add -A && git commit -qm start');
  project.subjects = async () => (await project.sh('git log --reverse --format=%s')).split('\n').slice(1);
  project.worktrees = async () => (await project.sh('git worktree list')).split('\n').length - 1;
  project.dirt = () => project.sh("git status --porcelain -- . ':!.audit'");
  return project;
}
