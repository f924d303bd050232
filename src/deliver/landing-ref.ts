import { landOf } from '../spec/land.ts';
import type { Loop } from '../spec/loop.ts';
import type { Git } from '../sys/git/git.ts';
import { HEADS, revisionOf } from '../sys/git/refs.ts';
import type { Repository } from '../sys/git/repository.ts';

/** Where a loop's commits are: its own branch while that exists, or else the user's. */
export async function landingRef(git: Git, { spec }: Loop, { branch }: Repository): Promise<string> {
  const land = landOf(spec);
  const own = HEADS + land.branch;
  return land.to === 'branch' && (await revisionOf(git, own)) ? own : branch || 'HEAD';
}
