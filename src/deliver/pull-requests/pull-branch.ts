import type { Listing } from '../../measure/discover.ts';
import type { Revision } from '../../sys/git/repository.ts';
import type { Helped } from '../messages/message.ts';
import type { Feedback } from './feedback.ts';
import type { Pull } from './pulls.ts';

/** One of the loop's branches that is, or is to be, an open pull request. */
export interface PullBranch {
  name: string;
  /** Where it leaves the base. */
  fork: Revision;
  head: Revision;
  /** What the remote has. */
  pushed?: string;
  pull?: Pull;
  /** `new`: it is being made, or made again. `repair`: it has feedback to answer. `done`: it waits for people. */
  stage: 'new' | 'repair' | 'done';
  /** The feedback that no commit has answered. */
  feedback: Feedback[];
  /** The causes that its commits have answered. */
  answered: string[];
  /** Discovery at `fork` and at `head`, for one that is worked on. */
  listings?: Listings;
  /** The files that differ between the two, relative to the root. */
  files: string[];
}

export interface Listings {
  before: Listing;
  after: Listing;
  /** The targets that the branch removes, or leaves with fewer findings. */
  helped: Helped[];
}

export const isUnsent = ({ head, pushed, pull, fork }: PullBranch): boolean =>
  pushed === undefined ? head.commit !== fork.commit : head.commit !== pushed || !pull;

/** Each target of the base, beside itself as the branch has it. */
export function compared({ listings }: PullBranch): Helped[] {
  return [...(listings?.before.targets.values() ?? [])].map((before) => ({
    before,
    after: listings?.after.targets.get(before.id),
  }));
}

export const helpedOn = ({ listings }: PullBranch): Helped[] => listings?.helped ?? [];

/** Every cause that counts toward its cap. */
export const repairsOf = ({ pull, answered, feedback }: PullBranch): string[] => [
  ...new Set([...(pull?.record.repairs ?? []), ...answered, ...feedback.map(({ cause }) => cause)]),
];
