export interface StepResult {
  ok: boolean;
  value: unknown;
  /** For a failure: short and stable. */
  symptom?: string;
  /** For a failure: what the next try should know. */
  detail?: string;
  /** For an agent's step: what a later step can continue. */
  conversation?: string;
}

/** A finished step, or a part of one. */
export interface Checkpoint {
  key: string;
  step: string;
  iterations?: string;
  result: StepResult;
  /** In a checkout: a commit of its files as they stood. */
  snapshot?: string;
}

/**
 * The checkpoints that a `for_each` writes before and after its items, which show that it is under way.
 */
export const OPENED = 'opened';
export const CLOSED = 'closed';

export const FINGERPRINT_LENGTH = 12;

/** The journal key for one execution of a step or, with `part`, for a checkpoint inside it. */
export const checkpointKey = (fingerprint: string, position: string, part: string): string =>
  `${fingerprint}${position}${part && ` ${part}`}`;

export const fingerprintIn = (key: string): string => key.slice(0, FINGERPRINT_LENGTH);

export const isWholeStep = (key: string): boolean => !key.includes(' ');

/** The first checkpoint of each `for_each` that has started and not ended. */
export function loopsUnderWay(checkpoints = new Map<string, Checkpoint>()): Checkpoint[] {
  return [...checkpoints.values()].filter(
    ({ key }) => key.endsWith(` ${OPENED}`) && !checkpoints.has(key.replace(OPENED, CLOSED)),
  );
}
