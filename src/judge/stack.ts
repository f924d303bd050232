import type { Committer } from '../sys/git/commit.ts';
import type { Git } from '../sys/git/git.ts';
import type { Revision } from '../sys/git/repository.ts';
import type { FileChange } from '../sys/git/trees.ts';
import { mergeTrees, treeWith } from '../sys/git/trees.ts';
import { oneLine } from '../sys/text/phrases.ts';
import { changeTo } from '../workspace/capture.ts';
import type { Part, Submission } from './change.ts';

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

/** By parent and choice of parts. A change is stacked once for the workers that build on it, and again for the gates. */
const built = new WeakMap<Submission, Map<string, Promise<Layer | Conflict>>>();

/** Attempts that start together ask for the same layers. One whose first builder was cancelled is built again. */
function buildOnce(
  submission: Submission,
  key: string,
  build: () => Promise<Layer | Conflict>,
): Promise<Layer | Conflict> {
  const known = built.get(submission) ?? new Map<string, Promise<Layer | Conflict>>();
  const layer = known.get(key)?.catch(build) ?? build();
  built.set(submission, known.set(key, layer));
  return layer;
}

/** Stacks any subset of some submissions' parts on one tip. */
export class StackBuilder {
  readonly #git: Git;
  readonly #committer: Committer;
  readonly #tip: Revision;
  readonly #submissions: Submission[];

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
      const key = `${top.commit} ${submission.parts.map((part) => Number(wanted.has(part))).join('')}`;
      const layer = await buildOnce(submission, key, () => this.#layer(submission, own, top));
      if ('conflicts' in layer) return layer;
      // An earlier change may have made the very same edits.
      if (layer.files.length === 0) continue;
      layers.push(layer);
      top = layer.revision;
    }
    return { tip: this.#tip, top, layers, parts };
  }

  /** As many of the submissions as fit on one another, in their order. */
  async buildWhatFits(): Promise<Stack> {
    let stack: Stack = { tip: this.#tip, top: this.#tip, layers: [], parts: [] };
    for (const { parts } of this.#submissions) {
      const next = await this.build([...stack.parts, ...parts]);
      if (!('conflicts' in next)) stack = next;
    }
    return stack;
  }

  async #layer(submission: Submission, parts: Part[], parent: Revision): Promise<Layer | Conflict> {
    const git = this.#git;
    const { base, commit, baseTree, targets } = submission;
    const isWhole = parts.length === submission.parts.length;
    const message = `A change to ${oneLine(targets[0]?.id ?? 'the working tree', 200)}`;
    if (isWhole && (parent.commit === base || parent.tree === baseTree)) {
      const { tree, files } = submission;
      const draft = parent.commit === base ? commit : await this.#committer.draft(git, tree, parent.commit, message);
      return { submission, parts, parent, revision: { commit: draft, tree }, files };
    }
    const chosen = isWhole
      ? commit
      : await treeWith(
          git,
          base,
          parts.flatMap(({ files }) => files),
        );
    const merged = await mergeTrees(git, base, parent.commit, chosen);
    if ('conflicts' in merged) return { submission, ...merged };
    const { commit: draft, tree, files } = await changeTo(git, this.#committer, parent.commit, merged.tree, message);
    return { submission, parts, parent, revision: { commit: draft, tree }, files };
  }
}
