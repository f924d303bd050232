import { listSlugs } from '../spec/locate.ts';
import { type Loop, loadLoop } from '../spec/loop.ts';
import { UsageError } from '../sys/errors.ts';

// Where a project has only one loop, no command needs its name.

export interface LoopAndIds {
  loop: Loop;
  /** What to call the loop in a suggested command. */
  name: string;
  ids: string[];
}

/** Whether a first word that has been refused as a loop's name may be a target's id instead. */
export function mayBeId(first: string | undefined, refusal: unknown): first is string {
  const slugs = listSlugs();
  const isLoop = first === undefined || slugs.includes(first) || /\.loop\.ya?ml$/.test(first);
  return refusal instanceof UsageError && slugs.length === 1 && !isLoop;
}

/** For a command that takes a loop and then up to `most` ids. */
export function loadLoopBeforeIds(
  first: string | undefined,
  ids: string[],
  most = Number.POSITIVE_INFINITY,
): LoopAndIds {
  const [only = ''] = listSlugs();
  try {
    return { loop: loadLoop(first), name: first ?? only, ids };
  } catch (error) {
    if (ids.length >= most || !mayBeId(first, error)) throw error;
    return { loop: loadLoop(only), name: only, ids: [first, ...ids] };
  }
}

/** For a command that takes a loop and then one word for each of `needs`, which say what they are. */
export function loadLoopBefore<const Needs extends string[]>(
  needs: Needs,
  first: string | undefined,
  ...rest: (string | undefined)[]
): Omit<LoopAndIds, 'ids'> & { words: { [Index in keyof Needs]: string } } {
  const given = rest.filter((word) => word !== undefined);
  const { loop, name, ids } = loadLoopBeforeIds(first, given, needs.length);
  if (ids.length < needs.length) throw new UsageError(`Give ${needs.join(', and then ')}.`);
  return { loop, name, words: ids as { [Index in keyof Needs]: string } };
}

export const TARGET_ID = "the target's id";
