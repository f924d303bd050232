import type { Git } from '../../sys/git/git.ts';
import type { Revision } from '../../sys/git/repository.ts';
import { TRAILER, trailersIn } from './trailers.ts';

export interface LoggedCommit extends Revision {
  parents: string[];
  message: string;
}

/** The commits that `git log` gives for these arguments, oldest first. */
export async function readCommits(git: Git, ...args: string[]): Promise<LoggedCommit[]> {
  const format = ['--no-show-signature', '--no-notes', '--encoding=UTF-8', '--format=%H %T %P%n%B'];
  return (await git.names('log', '-z', '--reverse', '--topo-order', ...format, ...args, '--')).map((entry) => {
    const [ids = '', ...lines] = entry.split('\n');
    const [commit = '', tree = '', ...parents] = ids.trim().split(' ');
    return { commit, tree, parents, message: lines.join('\n') };
  });
}

/** Whether this loop made the commit, and nobody has changed its files since. */
export function isUntouched({ message, tree, parents }: LoggedCommit, slug: string): boolean {
  return (
    parents.length === 1 &&
    trailersIn(message, TRAILER.loop).includes(slug) &&
    trailersIn(message, TRAILER.verified).includes(tree)
  );
}

/** The commits on a pull request's branch, without those that the loop has superseded, or the merges that did so. */
export async function readBranch(git: Git, ...args: string[]): Promise<LoggedCommit[]> {
  const isSuperseding = ({ parents, message, tree }: LoggedCommit): boolean =>
    parents.length > 1 && trailersIn(message, TRAILER.verified).includes(tree);
  return (await readCommits(git, '--first-parent', ...args)).filter((commit) => !isSuperseding(commit));
}

export const trailersOf = (commits: LoggedCommit[], name: (typeof TRAILER)[keyof typeof TRAILER]): string[] => [
  ...new Set(commits.flatMap(({ message }) => trailersIn(message, name))),
];
