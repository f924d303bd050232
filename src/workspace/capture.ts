import { readFileSync, rmSync } from 'node:fs';
import type { Committer } from '../sys/git/commit.ts';
import type { Git } from '../sys/git/git.ts';
import { ownEdits } from '../sys/git/own-edits.ts';
import { type StagedFiles, stageFiles } from '../sys/git/stage.ts';
import type { FileChange } from '../sys/git/trees.ts';
import { diffTrees, treeWithPatches, writePatch } from '../sys/git/trees.ts';
import { oneLine } from '../sys/text/phrases.ts';
import type { Checkout } from './checkout.ts';
import type { Workspace } from './workspace.ts';

/** Edits as a commit on the one that they were made on. */
export interface CapturedChange {
  base: string;
  commit: string;
  tree: string;
  /** Where it is known, a change needs no merge to be stacked on the same files. */
  baseTree?: string;
  files: FileChange[];
}

/** Why a change cannot be offered to the gates at all. */
export interface Defect {
  symptom: string;
  /** As it would follow "The change was refused:". */
  why: string;
}

export interface Capture extends Omit<StagedFiles, 'tree'> {
  change: CapturedChange;
  defect?: Defect;
}

/** What a worker has done in its checkout. */
export async function captureChange(
  checkout: Checkout,
  committer: Committer,
  message: string,
  signal: AbortSignal,
): Promise<Capture> {
  const { clone } = checkout;
  const git = clone.template.git.with({ signal });
  const isGenerated = (path: string): boolean => checkout.isSetupOutput(path) || checkout.isReport(path);
  const { tree, ...rest } = await stageFiles(clone, isGenerated, signal);
  const own = await ownEdits(clone, tree, signal);
  const change = await changeTo(git, committer, clone.commit, 'tree' in own ? own.tree : tree, message);
  if ('tree' in own) return { change, ...rest };
  const why = `the worker moved HEAD to other commits, and its edits to ${oneLine(own.conflicts.join(', '), 500)} cannot be told from theirs.`;
  return { change, ...rest, defect: { symptom: 'the worker moved HEAD', why } };
}

/** The change that turns the commit `base` into `tree`. */
export async function changeTo(
  git: Git,
  committer: Committer,
  base: string,
  tree: string,
  message: string,
): Promise<CapturedChange> {
  const [commit, files] = await Promise.all([committer.draft(git, tree, base, message), diffTrees(git, base, tree)]);
  return { base, commit, tree, files };
}

/** Patch files as a change on `base`. Undefined if they no longer apply there. */
export async function changeFromPatches(
  git: Git,
  committer: Committer,
  base: string,
  patches: string[],
): Promise<CapturedChange | undefined> {
  const tree = await treeWithPatches(git, base, patches);
  return tree === undefined ? undefined : changeTo(git, committer, base, tree, 'A kept change');
}

/** What differs between two trees, in `paths` or in all, as a patch. */
export async function patchBetween(git: Git, from: string, to: string, paths?: string[]): Promise<Buffer> {
  const file = git.runner.temp.newPath('patch-');
  await writePatch(git, from, to, file, paths);
  const patch = readFileSync(file);
  rmSync(file);
  return patch;
}

/** One that names its checkout would pass while that is there, and be broken ever after. */
export function defectIn(patch: string, { folder, runner }: Workspace): Defect | undefined {
  if (patch.split('\n').some((line) => line.startsWith('+') && line.includes(folder)))
    return { symptom: 'names its checkout', why: 'it holds the path of a temporary checkout. Use a relative path.' };
  const name = runner.secrets.addedBy(patch);
  if (!name) return undefined;
  const why = `it holds the value of ${name}. Read the variable instead or, if that is no secret, rename or unset it.`;
  return { symptom: 'holds a secret', why };
}
