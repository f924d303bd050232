import { landOf } from '../spec/land.ts';
import type { Loop } from '../spec/loop.ts';
import type { Journal } from '../state/journal/writer.ts';
import type { Ledger } from '../state/ledger/ledger.ts';
import type { Git } from '../sys/git/git.ts';
import { revisionOf } from '../sys/git/refs.ts';
import type { Repository } from '../sys/git/repository.ts';
import type { Lander } from './carry-over.ts';
import { currentBranchOf, requireLandable } from './current.ts';
import { type Destination, onlyBranch } from './destination.ts';
import { landingRef } from './landing-ref.ts';
import { OwnBranch, requireFreeBranch } from './own-branch.ts';
import { heldBackBranch, startOfPilot } from './patch.ts';
import type { Room } from './room.ts';

export type DestinationOpener = (lander: Lander, journal: Journal, ledger: Ledger) => Promise<Destination>;

/** It throws if changes could not land there, and writes nothing. With `heldBackIn`, they only go into that patch. */
export async function chooseDestination(
  git: Git,
  repository: Repository,
  loop: Loop,
  {
    signal = new AbortController().signal,
    heldBackIn,
    room,
  }: { signal?: AbortSignal; heldBackIn?: string; room?: Room },
): Promise<DestinationOpener> {
  if (heldBackIn)
    return async ({ judge }) => {
      const start = await startOfPilot(judge, await revisionOf(git, await landingRef(git, loop, repository)), signal);
      return onlyBranch(heldBackBranch(judge.workspace, start, heldBackIn), true);
    };

  const { to, branch } = landOf(loop.spec);
  if (to === 'branch') {
    await requireFreeBranch(git, branch);
    return async (lander, journal, ledger) => new OwnBranch(lander, journal, ledger, branch);
  }
  if (to === 'pull_requests') {
    const upstream = await (await import('./pull-requests/upstream.ts')).findUpstream(git, repository);
    const { PullRequests } = await import('./pull-requests/pull-requests.ts');
    return async (lander, journal, ledger) => new PullRequests(lander, journal, ledger, upstream, room);
  }
  await requireLandable(git, repository, loop, signal);
  return async ({ judge: { workspace } }) => onlyBranch(currentBranchOf(workspace), false);
}
