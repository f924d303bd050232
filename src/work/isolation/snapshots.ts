import { join } from 'node:path';
import pLimit from 'p-limit';
import type { Checkpoint } from '../../state/checkpoint.ts';
import type { Clone } from '../../sys/git/clone.ts';
import type { Committer } from '../../sys/git/commit.ts';
import type { ChangeStore } from '../../sys/git/git-folder.ts';
import { diffTrees, mergeTrees } from '../../sys/git/trees.ts';
import { hashOf } from '../../sys/text/hash.ts';
import { captureChange } from '../../workspace/capture.ts';
import type { Checkout } from '../../workspace/checkout.ts';
import type { Attempt, Checkpoints } from '../attempt.ts';

/** An ignored file is part of a change only while the worker's index has it, as after `git add --force`. */
async function addIgnoredFiles(clone: Clone, tree: string, signal: AbortSignal): Promise<void> {
  const git = clone.git(signal);
  const added = (await diffTrees(git, clone.commit, tree)).flatMap(({ path, status }) => (status === 'A' ? path : []));
  if (added.length === 0) return;
  const untracked = new Set(await git.names('ls-files', '-z', '--others', '--exclude-standard'));
  await git.with({ env: { GIT_INDEX_FILE: join(clone.gitFolder, 'index') } }).feed(
    added.filter((path) => !untracked.has(path)),
    'update-index',
    '--add',
    '--replace',
    '-z',
    '--stdin',
  );
}

/** Makes the change of `commit` in a checkout, uncommitted. False if it no longer applies. */
export async function applyInCheckout({ clone }: Checkout, commit: string, signal: AbortSignal): Promise<boolean> {
  const git = clone.template.git.with({ signal });
  const isKept = await git.succeeds('cat-file', '-e', commit);
  const merged = isKept ? await mergeTrees(git, `${commit}^`, clone.commit, commit) : undefined;
  if (!merged || 'conflicts' in merged) return false;
  await clone.putFiles(merged.tree, signal);
  await addIgnoredFiles(clone, merged.tree, signal);
  return true;
}

/** A checkout does not outlive a crash, so each finished step's files are kept as a commit in the store. */
export function withSnapshots(
  { checkpoints, target, signal }: Attempt,
  checkout: Checkout,
  store: ChangeStore,
  committer: Committer,
): Checkpoints {
  const oneAtATime = pLimit(1);
  async function save(checkpoint: Checkpoint): Promise<void> {
    // A parallel step can remove a file under git's hands. The step then goes unrecorded, and may run again.
    const captured = await captureChange(checkout, committer, 'A step has finished', signal).catch(() => undefined);
    if (!captured || captured.defect) return;
    store.keep(`steps/${hashOf(target.id, 16)}`, captured.change.commit);
    await checkpoints.save({ ...checkpoint, snapshot: captured.change.commit });
  }
  return { ...checkpoints, save: (checkpoint) => oneAtATime(save, checkpoint) };
}
