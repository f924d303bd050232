import type { Target } from '../state/target.ts';
import type { Committer } from '../sys/git/commit.ts';
import type { Git } from '../sys/git/git.ts';
import type { Revision } from '../sys/git/repository.ts';
import type { FileChange } from '../sys/git/trees.ts';
import { diffTrees, mergeTrees, treeWith } from '../sys/git/trees.ts';
import { oneLine } from '../sys/text/phrases.ts';
import type { Attempt } from '../work/attempt.ts';
import type { CapturedChange } from '../workspace/capture.ts';
import type { Gates } from './gates/order.ts';

/** An attempt's change, as the queue has it. */
export interface Submission extends CapturedChange {
  attempt: Attempt;
  /** Files beside its targets' own that `only: targets` lets it change. */
  alsoAllowed?: string[];
  parts: Part[];
  /** A person has said yes to these very edits. */
  isApproved?: boolean;
  /** The gates that its worker's `create-loop verify` has asked. */
  verifiedBy?: Gates;
  /** For a commit that is made again: the message that it had. */
  message?: string;
}

/** What the queue keeps or drops as one. */
export interface Part {
  files: FileChange[];
  targets: Target[];
}

export const targetsIn = (parts: Part[]): Target[] => [...new Set(parts.flatMap(({ targets }) => targets))];

/** A batch's change comes apart by file if its targets' findings name every file that it touches. Any other is one part. */
export function partsOf(files: FileChange[], targets: Target[], fromRoot: (path: string) => string): Part[] {
  const byFile = new Map<string | undefined, Set<Target>>();
  for (const target of targets)
    for (const { file } of target.findings ?? []) byFile.set(file, (byFile.get(file) ?? new Set()).add(target));
  const parts = files.map((file) => ({ files: [file], targets: [...(byFile.get(fromRoot(file.path)) ?? [])] }));
  return targets.length > 1 && parts.every((part) => part.targets.length > 0) ? parts : [{ files, targets }];
}

/** One commit of a stack: the parts of one submission that are being tried. */
export interface Layer {
  submission: Submission;
  parts: Part[];
  parent: Revision;
  revision: Revision;
  /** What differs from the parent. */
  files: FileChange[];
}

/** Changes on top of the branch's tip, one commit each. */
export interface Stack {
  tip: Revision;
  top: Revision;
  layers: Layer[];
  parts: Part[];
}

export interface Conflict {
  submission: Submission;
  conflicts: string[];
}

/** Stacks any subset of some submissions' parts on one tip. */
export class StackBuilder {
  readonly #git: Git;
  readonly #committer: Committer;
  readonly #tip: Revision;
  readonly #submissions: Submission[];
  readonly #layers = new Map<string, Layer | Conflict>();

  constructor(git: Git, committer: Committer, tip: Revision, submissions: Submission[]) {
    this.#git = git;
    this.#committer = committer;
    this.#tip = tip;
    this.#submissions = submissions;
  }

  async build(parts: Part[]): Promise<Stack | Conflict> {
    const wanted = new Set(parts);
    const layers: Layer[] = [];
    let top = this.#tip;
    for (const submission of this.#submissions) {
      const own = submission.parts.filter((part) => wanted.has(part));
      if (own.length === 0) continue;
      const key = `${top.commit} ${submission.attempt.key} ${submission.parts.map((part) => Number(wanted.has(part))).join('')}`;
      const layer = this.#layers.get(key) ?? (await this.#layer(submission, own, top));
      this.#layers.set(key, layer);
      if ('conflicts' in layer) return layer;
      // An earlier change may have made the very same edits.
      if (layer.files.length === 0) continue;
      layers.push(layer);
      top = layer.revision;
    }
    return { tip: this.#tip, top, layers, parts };
  }

  async #layer(submission: Submission, parts: Part[], parent: Revision): Promise<Layer | Conflict> {
    const git = this.#git;
    const { base, commit, attempt } = submission;
    const chosen =
      parts.length === submission.parts.length
        ? commit
        : await treeWith(
            git,
            base,
            parts.flatMap(({ files }) => files),
          );
    const merged = await mergeTrees(git, base, parent.commit, chosen);
    if ('conflicts' in merged) return { submission, ...merged };

    const { tree } = merged;
    const message = `A change to ${oneLine(attempt.target.id, 200)}`;
    const [draft, files] = await Promise.all([
      this.#committer.draft(git, tree, parent.commit, message),
      diffTrees(git, parent.tree, tree),
    ]);
    return { submission, parts, parent, revision: { commit: draft, tree }, files };
  }
}
