import { compare } from '../../measure/compare.ts';
import type { Listing } from '../../measure/discover.ts';
import type { CommandContext } from '../../spec/commands/context.ts';
import type { Revision } from '../../sys/git/repository.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import { projectMeasurer } from '../../workspace/project-measurer.ts';
import type { Lander } from '../carry-over.ts';
import { MAIN } from '../destination.ts';
import { readBranch, trailersOf } from '../messages/history.ts';
import { TRAILER } from '../messages/trailers.ts';
import type { Listings, PullBranch } from './pull-branch.ts';

interface Measuring {
  lander: Lander;
  context: CommandContext;
  signal: AbortSignal;
}

/** With `done_when: verified`, a target is listed even when it is done, and it is the project that lists it. */
export const staysListed = ({ judge }: Lander): boolean =>
  judge.workspace.current.loop.spec.runtime.done_when === 'verified';

export async function listBase(base: Revision, { lander, context, signal }: Measuring): Promise<Listing> {
  const { listings, workspace } = lander.judge;
  if (!staysListed(lander)) return listings.at(MAIN, base, context, signal);
  return listings.remember(
    MAIN,
    base,
    await projectMeasurer(workspace.current, workspace.runner).list(context, signal),
  );
}

/** A branch helps the targets that its commits name, since `verify` has passed on those. */
async function byTrailers(range: string, { lander, signal }: Measuring): Promise<Listings> {
  const { listings, workspace } = lander.judge;
  const before = listings.latest(MAIN)?.listing as Listing;
  const named = new Set(
    trailersOf(await readBranch(workspace.template.project.with({ signal }), range), TRAILER.target),
  );
  const isNamed = (id: string): boolean => named.has(oneLine(id));
  return {
    before,
    after: { ...before, targets: new Map([...before.targets].filter(([id]) => !isNamed(id))) },
    helped: [...before.targets.values()].flatMap((target) => (isNamed(target.id) ? { before: target } : [])),
  };
}

/** What is left to do at each end of a branch. What is `known` of that is not discovered again. */
export async function listingsOf(
  { name, fork, head }: Pick<PullBranch, 'name' | 'fork' | 'head'>,
  measuring: Measuring,
  known: Partial<Listings> = {},
): Promise<Listings> {
  const { lander, context, signal } = measuring;
  if (staysListed(lander)) return byTrailers(`${fork.commit}..${head.commit}`, measuring);
  const before = known.before ?? (await lander.judge.listings.at(name, fork, context, signal));
  const after = known.after ?? (await lander.judge.listings.at(name, head, context, signal));
  const gained = new Set(compare(before, after).gains.map(({ id }) => id));
  const helped = [...before.targets.values()].filter(({ id }) => gained.has(id));
  return { before, after, helped: helped.map((target) => ({ before: target, after: after.targets.get(target.id) })) };
}
