import type { Target } from '../state/target.ts';

/** The newest pull request that has a target. */
export interface TargetPull {
  number: number;
  url: string;
  state: 'open' | 'merged' | 'closed';
  /** Each failing head and each review that has asked for changes, so far. */
  repairs: string[];
  /** Set while it needs work that has not been done: the one target whose attempt is to do that. */
  workedThrough?: string;
  /** Who made the target's change, with `takeover`. */
  person?: string;
  /** `undo` opened it, to take that change back. */
  isRevert?: boolean;
}

/** How far a target's change is on its way to the base. */
export interface DeliveryState {
  pull?: TargetPull;
  /** A verified change has done what there is to do, and is still to be pushed. */
  isUnsent?: boolean;
  /** Why the forge has not taken that. */
  setAside?: string;
  /** Why it may not be worked on yet. */
  obstacle?: string;
}

/** Changes that are proposed, and count only once somebody has merged them. */
export interface Delivery {
  /** Shares out the targets that may be worked on. Those for which there is no room get an obstacle. */
  plan(candidates: Target[]): Promise<void>;
  stateOf(id: string): DeliveryState;
  /** A target as its own branch has it. Undefined if it has gone from there. */
  current(id: string): Target | undefined;
  /** Targets with different groups never share a batch. */
  groupOf(id: string): string | undefined;
  /** Why the forge would not take a new pull request, which a person has to see to. */
  readonly refusal?: string;
  /** Sends off what is ready. Returns whether there was anything. */
  publish(signal: AbortSignal): Promise<boolean>;
}
