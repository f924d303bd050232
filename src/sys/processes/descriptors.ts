import { closeSync, openSync } from 'node:fs';

/** Both ends of a pipe for each standard stream, and of the one on which a failed start is reported. */
const NEEDED_TO_SPAWN = 8;

/** Throws EMFILE if a program could not be started for lack of descriptors. Inside execa, that crashes the process. */
export function requireSpareDescriptors(): void {
  const opened: number[] = [];
  try {
    while (opened.length < NEEDED_TO_SPAWN) opened.push(openSync('/dev/null', 'r'));
  } finally {
    for (const descriptor of opened) closeSync(descriptor);
  }
}
