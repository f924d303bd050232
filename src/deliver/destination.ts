import type { Listing } from '../measure/discover.ts';
import type { CommandContext } from '../spec/commands/context.ts';
import type { Target } from '../state/target.ts';
import type { FastForward } from '../sys/git/fast-forward.ts';
import type { Revision } from '../sys/git/repository.ts';
import type { Delivery } from './delivery.ts';
import type { Trailer } from './messages/trailers.ts';

/** The name of the branch that verdicts come from. */
export const MAIN = '';

/** Feedback on changes that are on a branch already, which the next change is to answer. */
export interface Repair {
  /** The whole branch is ratcheted against this. */
  base: Revision;
  /** As `base` lists them. */
  targets: Target[];
  /** Those that the branch has changed, relative to the root. */
  files: string[];
  /** For the worker, as Markdown. */
  feedback: string;
}

/** A commit that has passed the gates. It has no listing with `done_when: verified`. */
export interface Judged extends Revision {
  listing?: Listing;
}

/** A line of commits that verified changes are added to. */
export interface Branch {
  /** Tells it from the others of its destination. */
  name: string;
  /** Only the loop commits to it, and may make its commits again on a new base. */
  isLoopsOwn?: boolean;
  /** Nothing on it counts, so nobody is asked to approve. */
  isTrial?: boolean;
  trailers?: Trailer[];
  repair?: Repair;
  tip(signal: AbortSignal): Promise<Revision>;
  /** Moves it, unless it is no longer at `from`. The commits are still in the run's own store. */
  accept(from: string, to: Judged, signal: AbortSignal): Promise<FastForward>;
}

/** Where changes go: one for each value of `land.to`, and one for a pilot. */
export interface Destination {
  /** Whether the user's checkout has no part in it, and so may be dirty or move on. */
  isApart: boolean;
  /** Set if a change is proposed, and counts only once somebody has merged it. */
  delivery?: Delivery;
  /** The commit that verdicts come from. */
  tip(signal: AbortSignal): Promise<Revision>;
  branchFor(id: string): Branch;
  /** Takes in what people have done meanwhile. It is called as each round starts, and nothing else moves a ref for that. */
  sync?(context: CommandContext, signal: AbortSignal): Promise<void>;
}

/** A destination that is one branch. */
export function onlyBranch(branch: Branch, isApart: boolean): Destination {
  return { isApart, tip: (signal) => branch.tip(signal), branchFor: () => branch };
}
