/** The parts that a `for_each` journals around its items, so that a replan can tell that it is under way. */
export const OPENED = 'opened';
export const CLOSED = 'closed';

export const FINGERPRINT_LENGTH = 12;

/** Names one run of one step in the journal, or with `part` something that the step does along the way. */
export const checkpointKey = (fingerprint: string, position: string, part: string): string =>
  `${fingerprint}${position}${part && ` ${part}`}`;

export const fingerprintIn = (key: string): string => key.slice(0, FINGERPRINT_LENGTH);

export const isWholeStep = (key: string): boolean => !key.includes(' ');
