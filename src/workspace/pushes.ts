import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { unlessGone } from '../sys/files/deletable.ts';
import { namesIn } from '../sys/files/read.ts';
import type { Clone } from '../sys/git/clone.ts';
import type { Committer } from '../sys/git/commit.ts';
import { withoutOwnCommits } from '../sys/git/own-edits.ts';
import { parseReflog } from '../sys/git/reflog.ts';
import { shellQuote } from '../sys/text/phrases.ts';
import type { CapturedChange } from './capture.ts';
import { changeTo } from './capture.ts';

// What a worker in a scratch checkout pushes, so that the gates can see it.

const PUSHING = 'create-loop-pushing';

/** Runs the project's own hook of the same name, if it has one. */
const chain = (hook: string): string => `test ! -x ${shellQuote(hook)} || exec ${shellQuote(hook)} "$@"`;

/** Has each push from the clone wait for `create-loop verify`. The project's own hooks still run. */
export async function gatePushes({ top, gitFolder, template }: Clone, signal: AbortSignal): Promise<void> {
  const git = template.project.with({ cwd: top, signal, hooks: true });
  const own = await git.run('rev-parse', '--path-format=absolute', '--git-path', 'hooks');
  const folder = join(gitFolder, 'create-loop-hooks');
  const list = shellQuote(join(gitFolder, PUSHING));
  const scripts = new Map(namesIn(own).map((name) => [name, chain(join(own, name))]));
  const ask = `refs=$(tee ${list})\ncreate-loop verify >&2 </dev/null || exit`;
  scripts.set('pre-push', `${ask}\nprintf '%s\\n' "$refs" | { ${chain(join(own, 'pre-push'))}; }`);
  mkdirSync(folder);
  for (const [name, script] of scripts) writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  await git.run('config', 'core.hooksPath', folder);
}

const textOf = (path: string): string => unlessGone(() => readFileSync(path, 'utf8')) ?? '';

/** The commits of a push that is waiting, if one is. Git gives a deletion as zeros. */
export function takeCommitsToPush({ gitFolder }: Clone): string[] | undefined {
  const lines = unlessGone(() => readFileSync(join(gitFolder, PUSHING), 'utf8'))?.split('\n');
  rmSync(join(gitFolder, PUSHING), { force: true });
  return lines?.map((line) => line.split(' ')[1] ?? '').filter((id) => /[^0]/.test(id));
}

/** The commits that have been pushed to a named remote, even with `--no-verify`. */
export function pushedCommits({ gitFolder }: Clone): string[] {
  const logs = globSync('**', { cwd: join(gitFolder, 'logs/refs/remotes'), absolute: true });
  const moves = logs.flatMap((log) => parseReflog(textOf(log)));
  return moves.flatMap(({ message, after }) => (message === 'update by push' ? after : []));
}

export async function headOf({ template, gitFolder }: Clone, signal: AbortSignal): Promise<string[]> {
  const { stdout, failure } = await template.project
    .with({ signal, env: { GIT_DIR: gitFolder } })
    .try('rev-parse', '--verify', 'HEAD');
  return failure ? [] : [stdout];
}

/** The worker's own commits under `head`, as one change. */
export async function changeUnder(
  clone: Clone,
  committer: Committer,
  head: string,
  signal: AbortSignal,
): Promise<Required<CapturedChange>> {
  const git = clone.template.git.with({ signal });
  const { parent, tree: baseTree } = await withoutOwnCommits(clone, head, signal);
  const base = await committer.draft(git, baseTree, parent, "Before the worker's commits");
  const tree = await git.run('rev-parse', `${head}^{tree}`);
  return { ...(await changeTo(git, committer, base, tree, "The worker's commits")), baseTree };
}
