import { EXIT, LoopError } from '../../sys/errors.ts';

export interface ForgeRepository {
  fullName: string;
  defaultBranch: string;
  /** Why this login could not open a pull request there. */
  obstacle?: string;
}

export interface ForgePull {
  number: number;
  url: string;
  state: 'open' | 'merged' | 'closed';
  title: string;
  body: string;
  /** Its branch. Undefined if that is in a fork. */
  head?: string;
  base: string;
  /** In milliseconds, by the forge's clock. */
  createdAt: number;
  updatedAt: number;
}

export interface PullText {
  title: string;
  body: string;
}

export interface FailingCheck {
  name: string;
  /** Fetches what it has to say, which may be the end of a log. */
  output(): Promise<string>;
}

export interface Comment {
  id: number;
  /** Undefined if the account has been deleted. */
  author?: string;
  body: string;
}

export interface Review extends Comment {
  verdict: 'approves' | 'requests_changes' | 'dismissed' | 'comments';
  /** Set if the forge has already found that its author has write access. */
  isByWriter?: boolean;
}

/** A review's comment on a place in the diff. */
export interface LineComment {
  path: string;
  line?: number;
  /** The part of the diff that ends at that place. */
  hunk?: string;
  body: string;
}

/** One repository on GitHub or Gitea. A call throws a `ForgeRefusal` if the answer is no, and an `OutageError` if there is none. */
export interface Forge {
  repository(signal: AbortSignal): Promise<ForgeRepository>;
  /** Pages of all its pull requests, the last to be changed first. The list may lag. */
  pulls(signal: AbortSignal): AsyncIterable<ForgePull[]>;
  pull(number: number, signal: AbortSignal): Promise<ForgePull | undefined>;
  /** The pull request of a branch, in any state. */
  pullFrom(head: string, base: string, signal: AbortSignal): Promise<ForgePull | undefined>;
  /** Undefined if the branch has an open one already. */
  open(fields: PullText & { head: string; base: string }, signal: AbortSignal): Promise<ForgePull | undefined>;
  edit(number: number, fields: Partial<PullText> & { state?: 'closed' }, signal: AbortSignal): Promise<ForgePull>;
  /** Those whose newest run on a commit has failed. `isComplete` is false if this login may not see them all. */
  failingChecks(commit: string, signal: AbortSignal): Promise<{ checks: FailingCheck[]; isComplete: boolean }>;
  /** Those that have been submitted, oldest first. */
  reviews(number: number, signal: AbortSignal): Promise<Review[]>;
  lineComments(number: number, review: number, signal: AbortSignal): Promise<LineComment[]>;
  comments(number: number, signal: AbortSignal): Promise<Comment[]>;
  /** Undefined if this login may not know. */
  mayWrite(login: string, signal: AbortSignal): Promise<boolean | undefined>;
}

/** The forge, or git's side of it, has answered, and the answer is no. */
export class ForgeRefusal extends LoopError {
  /** Undefined for a push. */
  readonly status?: number;

  constructor(message: string, status?: number) {
    super(message, EXIT.needsPerson);
    this.status = status;
  }
}

/** Undefined if the request is refused with one of `statuses`. */
export function unlessRefused<Reply>(request: Promise<Reply>, ...statuses: number[]): Promise<Reply | undefined> {
  return request.catch((error: unknown) => {
    if (error instanceof ForgeRefusal && statuses.includes(error.status ?? 0)) return undefined;
    throw error;
  });
}
