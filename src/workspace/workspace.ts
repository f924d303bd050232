import { existsSync } from 'node:fs';
import { delimiter, dirname, join, relative } from 'node:path';
import type { CommandRunner } from '../spec/commands/runner.ts';
import { landOf } from '../spec/land.ts';
import type { CurrentLoop, Loop } from '../spec/loop.ts';
import type { Move } from '../sys/files/relocate.ts';
import { Git } from '../sys/git/git.ts';
import { ChangeStore } from '../sys/git/git-folder.ts';
import type { Repository, Revision } from '../sys/git/repository.ts';
import { openRepository, tipOf, untrackedPaths } from '../sys/git/repository.ts';
import { CloneTemplate } from '../sys/git/template.ts';
import { fetchCommits } from '../sys/git/transfer.ts';
import type { Confinement } from '../sys/processes/environment.ts';
import { BrokenSetup, copyAdvice } from './broken-setup.ts';
import { checkoutVariables, withoutGitHubLogin } from './environment.ts';
import { writeCommand } from './own-command.ts';
import type { Mount } from './sandbox.ts';
import { bubblewrap, useSandbox } from './sandbox.ts';

/** With pull requests it is create-loop that pushes, so nothing in a checkout gets the means to. */
const keepsToken = ({ spec }: Loop): boolean => landOf(spec).to === 'pull_requests';

/** What all the checkouts of a run have in common. */
export class Workspace {
  readonly current: CurrentLoop;
  readonly runner: CommandRunner;
  readonly template: CloneTemplate;
  readonly store: ChangeStore;
  /** Holds every checkout, and the template. */
  readonly folder: string;
  /** Undefined without a sandbox. */
  readonly #readOnly?: string[];
  #made = 0;

  private constructor(
    current: CurrentLoop,
    runner: CommandRunner,
    template: CloneTemplate,
    store: ChangeStore,
    readOnly?: string[],
  ) {
    this.current = current;
    this.runner = runner;
    this.template = template;
    this.store = store;
    this.folder = dirname(template.folder);
    this.#readOnly = readOnly;
    writeCommand(join(this.folder, 'bin'));
  }

  /** Without `storeFolder`, the commits made here go when the run does. */
  static async open(
    current: CurrentLoop,
    { runner, git, repository, isSandboxed }: OpenProject,
    { ledgerPath, storeFolder }: { ledgerPath: string; storeFolder?: string },
  ): Promise<Workspace> {
    const { temp } = runner;
    const folder = temp.newFolder('checkouts-');
    temp.removeOnExit(folder);
    const store = new ChangeStore(storeFolder ?? join(folder, 'changes.git'), repository);
    const template = await CloneTemplate.create(git, repository, join(folder, 'template'), store, {
      withoutCredentials: keepsToken(current.loop),
    });
    return new Workspace(
      current,
      runner,
      template,
      store,
      isSandboxed ? [repository.top, repository.commonFolder, ledgerPath] : undefined,
    );
  }

  get repository(): Repository {
    return this.template.repository;
  }

  tip(signal: AbortSignal): Promise<Revision> {
    return tipOf(this.template.project.with({ signal }), this.repository);
  }

  /** Gives the project a commit that was made in the run's own store. It changes no ref. */
  copyToProject(commit: string, signal: AbortSignal): Promise<void> {
    return fetchCommits(this.template.project.with({ signal }), this.template.folder, [commit]);
  }

  /** A path from the top of the repository, as one from the loop's root. */
  readonly fromRoot = (path: string): string => relative(this.current.loop.root, join(this.repository.top, path));

  newFolder(): string {
    return join(this.folder, String(++this.#made));
  }

  confinement(move: Move): Confinement {
    const readOnly = this.#readOnly?.map((path): Mount => ({ path, access: 'read' }));
    const own: Mount[] = [
      { path: this.runner.temp.folder, access: 'write' },
      { path: this.folder, access: 'read' },
      { path: move.to, access: 'write' },
    ];
    return {
      variables: () => ({
        ...checkoutVariables({ ...process.env, PATH: join(this.folder, 'bin') + delimiter + process.env.PATH }, move),
        ...(keepsToken(this.current.loop) && withoutGitHubLogin(join(this.folder, 'no-login'))),
      }),
      wrapper: readOnly ? bubblewrap([...readOnly, ...own]) : [],
    };
  }

  /** The error for `problem`, with advice that fits what the checkout at `top` lacks. */
  async brokenSetup(problem: string, top: string): Promise<BrokenSetup> {
    const missing = (await untrackedPaths(this.template.project)).filter((path) => !existsSync(join(top, path)));
    return new BrokenSetup(problem, copyAdvice(this.current.loop, missing.map(this.fromRoot), problem));
  }
}

/** A project that has passed the checks for working in checkouts. */
export interface OpenProject {
  runner: CommandRunner;
  git: Git;
  repository: Repository;
  isSandboxed: boolean;
}

export async function openProject(
  { root, spec }: Loop,
  runner: CommandRunner,
  warn: (message: string) => void,
): Promise<OpenProject> {
  const git = new Git(runner, { cwd: root });
  const repository = await openRepository(git, `isolation: ${spec.runtime.isolation}`);
  return { runner, git, repository, isSandboxed: await useSandbox(spec.runtime.sandbox, runner, warn) };
}
