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

/** Tells whether one of the commits in `range` names a target. */
async function namedIn(range: string, { lander, signal }: Measuring): Promise<(id: string) => boolean> {
  const commits = await readBranch(lander.judge.workspace.template.project.with({ signal }), range);
  const named = new Set(trailersOf(commits, TRAILER.target));
  return (id) => named.has(oneLine(id));
}

/** A branch helps the targets that its commits name, since `verify` has passed on those. */
async function byTrailers(range: string, measuring: Measuring): Promise<Listings> {
  const before = measuring.lander.judge.listings.latest(MAIN)?.listing as Listing;
  const isNamed = await namedIn(range, measuring);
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
  const range = `${fork.commit}..${head.commit}`;
  if (staysListed(lander)) return byTrailers(range, measuring);
  const before = known.before ?? (await lander.judge.listings.at(name, fork, context, signal));
  const after = known.after ?? (await lander.judge.listings.at(name, head, context, signal));
  const gained = new Set(compare(before, after).gains.map(({ id }) => id));
  // Numbers that were not measured in turns show no gain, but the judge has found one for each commit.
  const isHelped = before.numbers ? await namedIn(range, measuring) : (id: string) => gained.has(id);
  const helped = [...before.targets.values()].filter(({ id }) => isHelped(id));
  return { before, after, helped: helped.map((target) => ({ before: target, after: after.targets.get(target.id) })) };
}
