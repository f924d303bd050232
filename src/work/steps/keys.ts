/**
 * The checkpoints that a `for_each` writes before and after its items, so that a replan can tell that it is running.
 */
export const OPENED = 'opened';
export const CLOSED = 'closed';

export const FINGERPRINT_LENGTH = 12;

/** The journal key for one execution of a step or, with `part`, for a checkpoint inside it. */
export const checkpointKey = (fingerprint: string, position: string, part: string): string =>
  `${fingerprint}${position}${part && ` ${part}`}`;

export const fingerprintIn = (key: string): string => key.slice(0, FINGERPRINT_LENGTH);

export const isWholeStep = (key: string): boolean => !key.includes(' ');
