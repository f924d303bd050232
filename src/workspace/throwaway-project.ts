import { join, relative } from 'node:path';
import type { ProjectPlace } from '../spec/commands/place.ts';
import type { CommandRunner } from '../spec/commands/runner.ts';
import type { Loop } from '../spec/loop.ts';
import { isInside } from '../sys/files/relocate.ts';
import type { Confinement } from '../sys/processes/environment.ts';
import { copyLimits } from './copy.ts';
import { checkoutVariables } from './environment.ts';
import { copyProject, locateProject } from './project-copy.ts';
import { SandboxPolicy } from './sandbox/policy.ts';
import { BubblewrapSandbox, type Place } from './sandbox/sandbox.ts';
import { useSandbox } from './sandbox.ts';

interface Options {
  ledgerPath: string;
  /** For a caller that is going to change files in it itself, which under an overlay it could not. */
  needsCopy?: boolean;
  signal?: AbortSignal;
}

/** The project for commands that must only look. What they write is thrown away: with an overlay, or else in a copy. */
export async function openThrowawayProject(
  loop: Loop,
  runner: CommandRunner,
  { ledgerPath, needsCopy, signal = new AbortController().signal }: Options,
): Promise<ProjectPlace> {
  const { root, spec } = loop;
  const project = await locateProject(runner, root, signal);
  const { top, commonFolder = top } = project;
  // A copy keeps the project safe too, so the lack of a sandbox is no news.
  const isSandboxed = await useSandbox(spec.runtime.sandbox, runner, () => {});
  const readOnly = [top, ...[commonFolder, ledgerPath].filter((path) => !isInside(path, top))];
  const policy = isSandboxed ? await SandboxPolicy.open({ loop }, runner, { readOnly, lookedAt: top }) : undefined;
  const sandboxAt = (place: Place): Confinement['sandbox'] =>
    policy && new BubblewrapSandbox(policy, place, runner.temp.newPath('sandbox-'));
  if (policy?.hasOverlays && !needsCopy)
    return {
      cwd: root,
      move: { from: top, to: top },
      confinement: { variables: () => ({}), sandbox: sandboxAt({ throwaway: top }) },
    };

  const move = await copyProject(runner, project, copyLimits(loop, signal));
  const confinement = { variables: () => checkoutVariables(process.env, move), sandbox: sandboxAt({ own: move.to }) };
  return { cwd: join(move.to, relative(top, root)), move, confinement };
}
