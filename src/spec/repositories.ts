import { join, relative } from 'node:path';
import { UsageError } from '../sys/errors.ts';
import { readJsonFile } from '../sys/files/read.ts';
import type { Variables } from '../sys/processes/environment.ts';
import { didYouMean, oneLine, someOf } from '../sys/text/phrases.ts';
import type { Spec } from './schema.ts';

/** One of the repositories that `runtime.repositories` prints. It holds no login. */
export interface LoopRepository {
  /** The same for each spelling of it: `host/owner/name`, or a real path. */
  key: string;
  /** The end of `key`, long enough to tell it from the others. */
  name: string;
  /** Its clone URL, or its path. */
  source: string;
  /** Whether `root` is the loop's own clone of it. */
  isClone: boolean;
  root: string;
  /** The root of the loop as a whole. */
  home: string;
  /** Set once the command no longer prints it. */
  isDropped?: boolean;
}

interface Placed {
  spec: Spec;
  root: string;
  repository?: LoopRepository;
}

/** Whether it is a loop over several repositories, and not narrowed to one of them. */
export const isWhole = ({ spec, repository }: Placed): boolean =>
  spec.runtime.repositories !== undefined && !repository;

/** Whether it has `runtime.repositories`, narrowed or not. It refuses `repo` for a loop that has not. */
export function spansRepositories({ spec }: Placed, { repo }: { repo?: string } = {}): boolean {
  if (spec.runtime.repositories !== undefined) return true;
  if (repo === undefined) return false;
  throw new UsageError(`--repo chooses among runtime.repositories, and ${spec.loop_slug} has none. Drop it.`);
}

/** The folder that plugins, prompt files and templates are relative to. */
export const homeOf = ({ root, repository }: Placed): string => repository?.home ?? root;

/** The loop in one repository, or as a whole if none is given. */
export const inRepository = <Given extends Placed>(loop: Given, repository?: LoopRepository): Given => ({
  ...loop,
  root: repository?.root ?? homeOf(loop),
  repository,
});

export const repositoryVariables = ({ repository }: Placed): Variables =>
  repository ? { LOOP_REPOSITORY: repository.name, LOOP_HOME: repository.home } : {};

export const repositoriesPath = (home: string, slug: string): string => join(home, '.loop', slug, 'repositories.json');

/** As they were last listed, with the clones where they are now, since the project may have moved. */
export function knownRepositories(home: string, slug: string): LoopRepository[] {
  return (readJsonFile<LoopRepository[]>(repositoriesPath(home, slug)) ?? []).map((each) => ({
    ...each,
    home,
    root: each.isClone ? join(home, relative(each.home, each.root)) : each.root,
  }));
}

/** The one that `--repo` means: its name, or any other end of its address that no other has. */
export function chooseRepository(repositories: LoopRepository[], wanted: string): LoopRepository {
  const end = wanted.toLowerCase().replace(/^\.?\/|(\.git)?\/*$/g, '');
  const exact = repositories.filter(({ name, source }) => wanted === name || wanted === source);
  const [found, ...others] =
    exact.length > 0 ? exact : repositories.filter(({ key }) => `/${key.toLowerCase()}`.endsWith(`/${end}`));
  if (found && others.length === 0) return found;

  const names = (found ? [found, ...others] : repositories).map(({ name }) => name);
  const [flag, listed] = [`--repo ${oneLine(wanted)}`, oneLine(someOf(names, 20).join(', '))];
  if (found) throw new UsageError(`${flag} fits more than one repository. Choose from: ${listed}.`);
  if (names.length > 0)
    throw new UsageError(
      `${flag} is not among the loop's repositories.${didYouMean(wanted, names)} They are: ${listed}.`,
    );
  throw new UsageError(
    `${flag}: no repository is known. It needs runtime.repositories in the spec, and one "create-loop check" or run.`,
  );
}

/** Refuses the whole for what only one repository has, such as a ledger. */
export function requireOneRepository(loop: Placed): void {
  if (isWhole(loop))
    throw new UsageError(
      `${loop.spec.loop_slug} runs in several repositories, and this is for one of them.\n  Add --repo NAME. "create-loop status" lists the names.`,
    );
}

/** The loop in the repository that `repo` names, going by the last listing. Without `repo`, the loop as it is. */
export function narrowed<Given extends Placed>(loop: Given, { repo }: { repo?: string } = {}): Given {
  if (repo === undefined || !spansRepositories(loop, { repo })) return loop;
  return inRepository(loop, chooseRepository(knownRepositories(loop.root, loop.spec.loop_slug), repo));
}
