import { existsSync } from 'node:fs';
import { withRunner } from '../spec/commands/runner.ts';
import type { Loop } from '../spec/loop.ts';
import {
  inRepository,
  isWhole,
  knownRepositories,
  narrowed,
  repositoryVariables,
  requireOneRepository,
} from '../spec/repositories.ts';
import { ledgerPathOf } from '../state/ledger/path.ts';
import { interruptibly } from './interruption.ts';

/** For a command that reads or writes only the loop's state: the loop in the repository that `--repo` names. */
export function inKnownRepository(whole: Loop, flags: { repo?: string }): Loop {
  const loop = narrowed(whole, flags);
  requireOneRepository(loop);
  return loop;
}

/** The same, but `--all` and `--symptom` reach each repository that has a ledger. */
export function inEachRepository(
  whole: Loop,
  ids: string[] | 'all',
  flags: { repo?: string; stateFile?: string },
): Loop[] {
  if (!isWhole(whole) || ids !== 'all' || flags.repo || flags.stateFile) return [inKnownRepository(whole, flags)];
  const loops = knownRepositories(whole.root, whole.spec.loop_slug).map((each) => inRepository(whole, each));
  return loops.filter((loop) => existsSync(ledgerPathOf(loop)));
}

export const nameOfTarget = ({ repository }: Loop, id: string): string =>
  repository ? `${repository.name}: ${id}` : id;

/** For a command that runs the spec's commands in one repository: the loop in the one that `--repo` names, up to date. */
export async function inChosenRepository(
  whole: Loop,
  { repo }: { repo?: string },
  isForLooking = false,
): Promise<Loop> {
  if (repo === undefined || !isWhole(whole)) return inKnownRepository(whole, { repo });
  const { listRepositories } = await import('../engine/repositories/list.ts');
  const { prepareRepository } = await import('../engine/repositories/clone.ts');
  return interruptibly((signal) =>
    withRunner(async (runner) => {
      const [listed] = await listRepositories(whole, runner, { signal, repo });
      const loop = inRepository(whole, listed?.repository);
      Object.assign(process.env, listed?.login, repositoryVariables(loop));
      await prepareRepository(loop, runner, { signal, isForLooking });
      return loop;
    }),
  );
}
