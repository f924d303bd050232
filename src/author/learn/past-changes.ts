import { resolve } from 'node:path';
import { landedCommits } from '../../engine/landed/commits.ts';
import type { Committer } from '../../sys/git/commit.ts';
import type { Git } from '../../sys/git/git.ts';
import { diffTrees, treeWithPatch } from '../../sys/git/trees.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { RefusedAttempt } from './refusals.ts';

const MAX_LANDED = 20;
const MAX_BASES = 30;

/** A past change, to try a check on. */
export interface PastChange {
  kind: 'kept' | 'landed';
  label: string;
  /** Absent for a patch that applies to no recent commit. `files` are relative to the root. */
  change?: { base: string; commit: string; files: string[] };
}

/** A patch does not name its commit. It is made one on the tip, or else on the last version of its files that takes it. */
async function commitOf(
  patch: string,
  tip: string,
  git: Git,
  committer: Committer,
): Promise<[base: string, commit: string] | undefined> {
  const { stdout } = await git.try('apply', '--numstat', '-z', patch);
  const paths = stdout.split('\0').flatMap((entry) => entry.split('\t').slice(2).join('\t') || []);
  if (paths.length === 0) return undefined;
  // The first few are enough to find the bases by, and all of a large batch's would not fit on a command line.
  const later = await git.run(
    '--literal-pathspecs',
    'rev-list',
    '--min-parents=1',
    `--max-count=${MAX_BASES}`,
    tip,
    '--',
    ...paths.slice(0, 500),
  );
  for (const each of [tip, ...later.split('\n').flatMap((commit) => (commit ? `${commit}^` : []))]) {
    const tree = await treeWithPatch(git, each, patch);
    if (!tree) continue;
    const base = await git.run('rev-parse', each);
    return [base, await committer.draft(git, tree, base, 'A kept patch')];
  }
  return undefined;
}

/** The kept patches of `attempts`, and the loop's latest commits. */
export async function samplesOf(
  attempts: RefusedAttempt[],
  {
    workspace,
    committer,
    tip,
    signal,
  }: { workspace: Workspace; committer: Committer; tip: string; signal: AbortSignal },
): Promise<PastChange[]> {
  const { template, current, repository, fromRoot } = workspace;
  const git = template.git.with({ signal });
  const changeOf = async (base: string, commit: string): Promise<PastChange['change']> => ({
    base,
    commit,
    files: (await diffTrees(git, base, commit)).map(({ path }) => fromRoot(path)),
  });

  const samples: PastChange[] = [];
  for (const { number, targets, patch } of attempts) {
    if (!patch) continue;
    const made = await commitOf(resolve(current.loop.root, patch), tip, git, committer);
    samples.push({
      kind: 'kept',
      label: `attempt ${number}, ${targets[0]}`,
      change: made && (await changeOf(...made)),
    });
  }
  const landed = await landedCommits(template.project.with({ signal }), current.loop, repository);
  for (const { commit, parents, message } of landed.slice(-MAX_LANDED)) {
    const label = `${commit.slice(0, 7)} ${message.split('\n')[0]}`;
    samples.push({
      kind: 'landed',
      label,
      change: parents[0] === undefined ? undefined : await changeOf(parents[0], commit),
    });
  }
  return samples;
}
