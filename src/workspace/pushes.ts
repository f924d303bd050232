import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { unlessGone } from '../sys/files/deletable.ts';
import { namesIn } from '../sys/files/read.ts';
import type { Clone } from '../sys/git/clone.ts';
import type { Committer } from '../sys/git/commit.ts';
import { withoutOwnCommits } from '../sys/git/own-edits.ts';
import { parseReflog } from '../sys/git/reflog.ts';
import { isAncestor } from '../sys/git/refs.ts';
import { shellQuote } from '../sys/text/phrases.ts';
import type { CapturedChange, Defect } from './capture.ts';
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

/** One ref's part in a push. */
export interface Push {
  /** What the remote had. Undefined for a new ref. */
  before?: string;
  after: string;
}

/** Git gives a ref that does not exist as zeros. */
const unlessZeros = (id = ''): string | undefined => (/[^0]/.test(id) ? id : undefined);

/** A push that is waiting, if one is, without its deletions. */
export function takeWaitingPush({ gitFolder }: Clone): Push[] | undefined {
  const lines = unlessGone(() => readFileSync(join(gitFolder, PUSHING), 'utf8'))?.split('\n');
  rmSync(join(gitFolder, PUSHING), { force: true });
  return lines?.flatMap((line) => {
    // The local ref comes first, and may be an expression with spaces in it.
    const [after, , before] = line.split(' ').slice(-3).map(unlessZeros);
    return after ? { before, after } : [];
  });
}

/** What has been pushed to a named remote, even with `--no-verify`. */
export function pastPushes({ gitFolder }: Clone): Push[] {
  const logs = globSync('**', { cwd: join(gitFolder, 'logs/refs/remotes'), absolute: true });
  return logs.flatMap((log) => parseReflog(textOf(log))).filter(({ message }) => message === 'update by push');
}

/** Refuses a force push. One that overwrites a commit which was never fetched is one too. */
export async function forceIn(
  pushes: Push[],
  { template, gitFolder }: Clone,
  signal: AbortSignal,
): Promise<Defect | undefined> {
  const git = template.project.with({ signal, env: { GIT_DIR: gitFolder } });
  for (const { before, after } of pushes)
    if (before && !(await isAncestor(git, before, after)))
      return {
        symptom: 'force push',
        why: `The push drops the remote's commit ${before}. Fetch the branch, and commit on top of it.`,
      };
  return undefined;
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
