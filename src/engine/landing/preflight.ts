import { join, resolve } from 'node:path';
import type { Judge } from '../../judge/judge.ts';
import type { Listing } from '../../measure/discover.ts';
import { DiscoveryError } from '../../measure/discover.ts';
import type { Measurer } from '../../measure/measurer.ts';
import type { CommandContext } from '../../spec/commands/context.ts';
import { stateFileOf, trailPath } from '../../spec/defaults.ts';
import { onlyReads } from '../../spec/formats.ts';
import { ownFiles } from '../../spec/own-files.ts';
import type { Target } from '../../state/target.ts';
import { pathsOf } from '../../state/target-files.ts';
import { isInside } from '../../sys/files/relocate.ts';
import type { Revision } from '../../sys/git/repository.ts';
import { uncommittedFiles, untrackedPaths } from '../../sys/git/repository.ts';
import { count, indent, oneLine, someOf } from '../../sys/text/phrases.ts';
import type { Workspace } from '../../workspace/workspace.ts';

const MAX_NAMED = 10;
const MAX_LOOKS_AT_TESTS = 5;

const UNTRACKED = 'A checkout does not list it, so it may be an untracked or ignored file. Commit it.';

const named = (names: string[]): string => someOf(names, MAX_NAMED, (name) => oneLine(name, 200)).join('\n');

export interface ListDifference {
  /** Listed in the project only, because of a file that is not committed. */
  untracked: Target[];
  /** The ids that nothing accounts for. */
  missing: string[];
  extra: string[];
}

/** The files, relative to the root, that the project has and no commit does. */
export interface Uncommitted {
  root: string;
  /** Those that git does not ignore, apart from the loop's own. */
  untracked: string[];
  includes(path: string): boolean;
}

export function compareLists(project: Listing, checkout: Listing, uncommitted: Uncommitted): ListDifference {
  // An id need not be a path, so any untracked file may account for it, unless the checkout lists nothing at all.
  const mayAllBeUntracked = uncommitted.untracked.length > 0 && checkout.targets.size > 0;
  const isUntracked = (target: Target): boolean =>
    mayAllBeUntracked ||
    pathsOf(target, uncommitted.root).some(
      (path) => uncommitted.includes(path) || uncommitted.untracked.some((file) => `/${file}`.endsWith(`/${path}`)),
    );
  const comparison: ListDifference = { untracked: [], missing: [], extra: [] };
  for (const target of project.targets.values()) {
    if (checkout.targets.has(target.id)) continue;
    if (isUntracked(target)) comparison.untracked.push({ ...target, obstacle: UNTRACKED });
    else comparison.missing.push(target.id);
  }
  for (const id of checkout.targets.keys()) if (!project.targets.has(id)) comparison.extra.push(id);
  return comparison;
}

/** The numbers that a checkout lacks or has at zero, as when it measures a build that only the project has. */
function vanishedNumbers(project: Listing, checkout: Listing): string[] {
  const isThere = ({ numbers }: Listing, name: string): boolean => numbers?.get(name)?.some(Boolean) === true;
  return [...project.targets.keys()].filter((name) => isThere(project, name) && !isThere(checkout, name));
}

async function uncommittedIn(
  { template, current, fromRoot, repository }: Workspace,
  signal: AbortSignal,
): Promise<Uncommitted> {
  const git = template.project.with({ signal });
  const { loop } = current;
  const own = [...ownFiles(loop), trailPath(loop.spec.loop_slug), stateFileOf(loop.spec)];
  const untracked = (await git.names('ls-files', '-z', '--others', '--exclude-standard')).map(fromRoot);
  const folders = (await untrackedPaths(git)).map((path) => join(repository.top, path));
  return {
    root: loop.root,
    untracked: untracked.filter((file) => !own.includes(file)),
    includes: (path) => folders.some((folder) => isInside(resolve(loop.root, path), folder)),
  };
}

function describe({ missing, extra }: ListDifference): string {
  const part = (title: string, ids: string[]): string[] =>
    ids.length > 0 ? [`${title}, ${count(ids.length, 'target')}:\n${indent(named(ids))}`] : [];
  const parts = [...part('Only in the project', missing), ...part('Only in the checkout', extra)];
  return `Discovery lists other targets in a clean checkout than in the project.\n${indent(parts.join('\n'))}`;
}

function listInCheckout(
  { clean, listings }: Judge,
  tip: Revision,
  context: CommandContext,
  signal: AbortSignal,
): Promise<Listing> {
  return listings.discover(tip, context, signal).catch(async (error: unknown) => {
    throw error instanceof DiscoveryError ? await clean.brokenSetup(`In a clean checkout: ${error.message}`) : error;
  });
}

/** Makes sure that a clean checkout lists what the project does. Otherwise its word that a target has gone would be worthless. */
export async function firstListing(
  judge: Judge,
  project: Measurer,
  tip: Revision,
  context: CommandContext,
  signal: AbortSignal,
): Promise<{ listing: Listing; untracked: Target[] }> {
  const { clean, workspace } = judge;
  const look = async (): Promise<ListDifference & { listing: Listing }> => {
    const listingProject = project.list(context, signal);
    if (!onlyReads(workspace.current.loop.spec)) await listingProject;
    const listingCheckout = listInCheckout(judge, tip, context, signal);
    await Promise.allSettled([listingProject, listingCheckout]);
    const [inProject, listing] = [await listingProject, await listingCheckout];
    // A noisy number that is near its goal is listed by chance, and in the project any may come from a stale build.
    if (listing.numbers) return { listing, untracked: [], extra: [], missing: vanishedNumbers(inProject, listing) };
    return { listing, ...compareLists(inProject, listing, await uncommittedIn(workspace, signal)) };
  };
  const agrees = ({ missing, extra }: ListDifference): boolean => missing.length + extra.length === 0;

  const first = await look();
  if (agrees(first) && first.untracked.length === 0) return first;
  // The list may simply have changed, and a flaky test changes it every time. Only what always differs counts.
  let latest = first;
  let { missing, extra } = first;
  for (let looks = 1; looks < (first.listing.tests ? MAX_LOOKS_AT_TESTS : 2); looks++) {
    latest = await look();
    missing = missing.filter((id) => latest.missing.includes(id));
    extra = extra.filter((id) => latest.extra.includes(id));
    if (agrees(latest) || (latest.listing.tests && agrees({ ...latest, missing, extra }))) return latest;
  }
  if ((await workspace.tip(signal)).commit !== tip.commit) return latest;
  throw await clean.brokenSetup(describe(latest));
}

/** The same for a user who may be in the middle of an edit, which can account for any difference but one: that the checkout sees nothing. */
export async function requireLikeProject(
  judge: Judge,
  project: Measurer,
  head: Revision,
  context: CommandContext,
  signal: AbortSignal,
): Promise<Listing> {
  const { clean } = judge;
  const { template, repository, current } = clean.workspace;
  // The loop's own clone has had no setup, and has nothing that a checkout lacks.
  if (current.loop.repository?.isClone) return listInCheckout(judge, head, context, signal);
  const edited = await uncommittedFiles(template.project.with({ signal }), repository);
  if (edited.length === 0) return (await firstListing(judge, project, head, context, signal)).listing;

  const listing = await listInCheckout(judge, head, context, signal);
  if (listing.targets.size > 0) return listing;
  const uncommitted = await uncommittedIn(clean.workspace, signal);
  const includes = (path: string): boolean =>
    uncommitted.includes(path) || edited.includes(resolve(current.loop.root, path));
  const comparison = compareLists(await project.list(context, signal), listing, { ...uncommitted, includes });
  if (comparison.missing.length > 0) throw await clean.brokenSetup(describe(comparison));
  return listing;
}
