import { join } from 'node:path';
import { chooseDestination } from '../deliver/choose.ts';
import { Author } from '../deliver/messages/author.ts';
import type { Room } from '../deliver/room.ts';
import { Judge } from '../judge/judge.ts';
import type { CommandRunner } from '../spec/commands/runner.ts';
import { isUndecided } from '../spec/isolation.ts';
import type { CurrentLoop } from '../spec/loop.ts';
import type { Journal } from '../state/journal/writer.ts';
import type { Ledger } from '../state/ledger/ledger.ts';
import { UsageError } from '../sys/errors.ts';
import { Committer } from '../sys/git/commit.ts';
import { locateProgram, requireInstalled } from '../work/agents/installed.ts';
import { agentNamed } from '../work/agents/named.ts';
import { InCheckouts } from '../work/isolation/in-checkouts.ts';
import { InPlace } from '../work/isolation/in-place.ts';
import type { Isolation } from '../work/isolation/isolation.ts';
import { inScratchCheckouts } from '../work/isolation/scratch.ts';
import { keepingUncommitted } from '../work/isolation/uncommitted-work.ts';
import type { Dispatcher } from '../work/temporal/dispatcher.ts';
import { projectMeasurer } from '../workspace/project-measurer.ts';
import { openProject, Workspace } from '../workspace/workspace.ts';
import { recoverLanding } from './landing/delivering.ts';
import { Landing } from './landing/landing.ts';
import type { Pipeline } from './pipeline.ts';
import { pushGatesIn } from './push-gates.ts';
import { sharedRemote } from './shared-remote.ts';
import { landStack } from './stages.ts';

/** Makes what a run's worker is put into, once the run has its journal. */
export type IsolationOpener = (journal: Journal, ledger: Ledger) => Promise<Omit<Pipeline, 'worker'>>;

interface Needs {
  current: CurrentLoop;
  runner: CommandRunner;
  ledgerPath: string;
  signal?: AbortSignal;
  /** For a pilot: the patch that gets the changes in place of a branch. */
  heldBackIn?: string;
  /** For a run in one of several repositories. */
  room?: Room;
  /** With `--temporal`. */
  fleet?: Dispatcher;
  warn(message: string): void;
}

/** `isolation: none` or `scratch`, which need no journal, and so work on a fleet too. */
export async function isolationWithoutLanding({ current, runner, ledgerPath, warn }: Needs): Promise<Isolation> {
  const { isolation, sandbox } = current.loop.spec.runtime;
  if (isolation === 'scratch') {
    const workspace = await Workspace.open(current, await openProject(current.loop, runner, warn), { ledgerPath });
    const committer = Committer.unsigned(workspace.repository);
    return keepingUncommitted(
      inScratchCheckouts(workspace, committer, await pushGatesIn(workspace, committer, warn)),
      workspace,
      warn,
    );
  }
  if (sandbox === 'required') {
    throw new UsageError(
      'runtime.sandbox is required, but with isolation: none a worker must write to the project.\n  Put "isolation: worktree" under runtime.',
    );
  }
  if (sandbox === 'auto' && !isUndecided(current.loop))
    warn('There is no sandbox, because with isolation: none a worker must write to the project.');
  return new InPlace(current, runner, warn);
}

/** It throws if the project is not fit for the spec's isolation, and writes nothing to it. */
export async function chooseIsolation(needs: Needs): Promise<IsolationOpener> {
  const { current, runner, ledgerPath, signal, fleet, warn } = needs;
  if (current.loop.spec.runtime.isolation !== 'worktree') {
    const isolation = fleet
      ? { ...fleet.isolation, measurer: projectMeasurer(current, runner) }
      : await isolationWithoutLanding(needs);
    // The first round with targets may yet decide for checkouts, and the run then calls this again.
    return async (journal, ledger) =>
      current.loop.spec.runtime.isolation === 'worktree'
        ? (await chooseIsolation(needs))(journal, ledger)
        : { isolation };
  }

  const project = await openProject(current.loop, runner, warn);
  const git = project.git.with({ signal });
  const openDestination = await chooseDestination(git, project.repository, current.loop, needs);
  for (const guard of current.loop.spec.runtime.guards ?? [])
    if (guard.name === 'review')
      requireInstalled(agentNamed(guard.review.name), locateProgram(guard.review, current.loop.root));
  const committer = await Committer.open(git, project.repository);
  return async (journal, ledger) => {
    const workspace = await Workspace.open(current, project, {
      ledgerPath,
      storeFolder: join(journal.store.folder, 'changes.git'),
    });
    await recoverLanding(workspace, journal);
    const judge = await Judge.open(workspace, committer, (text) => journal.caveat(text));
    const lander = { judge, author: await Author.open(workspace, committer, journal.id) };
    const landing = new Landing(lander, await openDestination(lander, journal, ledger), journal, landStack);
    if (!fleet)
      return { isolation: keepingUncommitted(new InCheckouts(workspace, committer), workspace, warn), landing };
    const { RemoteCheckouts } = await import('../work/temporal/remote-checkouts.ts');
    const remote = await sharedRemote(project, current.loop, fleet.queue);
    return { isolation: new RemoteCheckouts(workspace, committer, fleet, remote), landing };
  };
}
