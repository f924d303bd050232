import { listSlugs } from '../spec/locate.ts';
import { type Loop, loadLoop } from '../spec/loop.ts';
import { UsageError } from '../sys/errors.ts';

export interface LoopAndIds {
  loop: Loop;
  /** What to call the loop in a suggested command. */
  name: string;
  ids: string[];
}

/** For a command that takes a loop and then up to `most` ids. With only one loop, a first word that names none is an id. */
export function loadLoopBeforeIds(
  first: string | undefined,
  ids: string[],
  most = Number.POSITIVE_INFINITY,
): LoopAndIds {
  const [only = '', ...others] = listSlugs();
  try {
    return { loop: loadLoop(first), name: first ?? only, ids };
  } catch (error) {
    const mayBeId = first !== undefined && first !== only && !/\.loop\.ya?ml$/.test(first) && ids.length < most;
    if (!(error instanceof UsageError) || !mayBeId || !only || others.length > 0) throw error;
    return { loop: loadLoop(only), name: only, ids: [first, ...ids] };
  }
}
