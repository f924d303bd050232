import { existsSync, mkdtempSync } from 'node:fs';
import { delimiter, dirname, join, relative, resolve } from 'node:path';
import { withoutForgeLogin } from '../spec/commands/forge-login.ts';
import type { CommandRunner } from '../spec/commands/runner.ts';
import { landOf } from '../spec/land.ts';
import type { CurrentLoop, Loop } from '../spec/loop.ts';
import { homeOf, repositoryVariables } from '../spec/repositories.ts';
import type { Move } from '../sys/files/relocate.ts';
import { Git } from '../sys/git/git.ts';
import { ChangeStore } from '../sys/git/git-folder.ts';
import type { Repository, Revision } from '../sys/git/repository.ts';
import { openRepository, tipOf, untrackedPaths } from '../sys/git/repository.ts';
import { CloneTemplate } from '../sys/git/template.ts';
import { fetchCommits } from '../sys/git/transfer.ts';
import type { Variables } from '../sys/processes/environment.ts';
import { Activity } from './activity.ts';
import { BrokenSetup, copyAdvice } from './broken-setup.ts';
import { CacheStore } from './cache.ts';
import { checkoutVariables } from './environment.ts';
import { writeCommand } from './own-command.ts';
import { SandboxPolicy } from './sandbox/policy.ts';
import { useSandbox } from './sandbox.ts';

/** With pull requests it is create-loop that pushes, so nothing in a checkout gets the means to. */
const keepsToken = ({ spec }: Loop): boolean => landOf(spec).to === 'pull_requests';

/** The remotes that are folders on this machine, to which a worker under `scratch` must be able to push. */
async function localRemotes(git: Git, { top, commonFolder }: Repository): Promise<string[]> {
  const urls = (await git.run('remote', '-v')).matchAll(/\t(?:file:\/\/)?([./].*) \(push\)$/gm);
  return [...urls].map(([, path = '']) => resolve(top, path)).filter((path) => ![top, commonFolder].includes(path));
}

interface WorkspaceOptions {
  ledgerPath: string;
  storeFolder?: string;
  /** A folder that it shares with other workspaces of this process, and that the sandbox keeps read-only. */
  parent?: string;
}

/** What all the checkouts of a run have in common. */
export class Workspace {
  readonly current: CurrentLoop;
  readonly runner: CommandRunner;
  readonly template: CloneTemplate;
  readonly store: ChangeStore;
  /** Holds every checkout, and the template. */
  readonly folder: string;
  /** Undefined without a sandbox. */
  readonly policy?: SandboxPolicy;
  readonly caches: CacheStore;
  /** Where the loop keeps what outlasts a run. Undefined for a command that only looks. */
  stateFolder?: string;
  readonly activity = new Activity();
  #made = 0;

  private constructor(
    current: CurrentLoop,
    runner: CommandRunner,
    template: CloneTemplate,
    store: ChangeStore,
    caches: CacheStore,
    policy?: SandboxPolicy,
  ) {
    this.current = current;
    this.runner = runner;
    this.template = template;
    this.store = store;
    this.folder = dirname(template.folder);
    this.caches = caches;
    this.policy = policy;
    writeCommand(join(this.folder, 'bin'));
  }

  /** Without `storeFolder`, the commits made here, and what is added to the caches, go when the run does. */
  static async open(
    current: CurrentLoop,
    { runner, git, repository, isSandboxed, warn }: OpenProject,
    { ledgerPath, storeFolder, parent }: WorkspaceOptions,
  ): Promise<Workspace> {
    const { temp } = runner;
    const folder = parent ? mkdtempSync(join(parent, 'checkouts-')) : temp.newFolder('checkouts-');
    temp.removeOnExit(folder);
    const store = new ChangeStore(storeFolder ?? join(folder, 'changes.git'), repository);
    const readOnly = [repository.top, repository.commonFolder, homeOf(current.loop), ledgerPath, parent ?? folder];
    const writable =
      isSandboxed && current.loop.spec.runtime.isolation === 'scratch' ? await localRemotes(git, repository) : [];
    const [template, policy] = await Promise.all([
      CloneTemplate.create(git, repository, join(folder, 'template'), store, {
        withoutCredentials: keepsToken(current.loop),
      }),
      isSandboxed ? SandboxPolicy.open(current, runner, { readOnly, writable, warn }) : undefined,
    ]);
    const caches = new CacheStore(current, runner, repository, { isReadOnly: storeFolder === undefined });
    const workspace = new Workspace(current, runner, template, store, caches, policy);
    workspace.stateFolder = storeFolder && dirname(storeFolder);
    return workspace;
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

  /** The changes to the environment of a command in the checkout that `move` leads to. */
  variables(move: Move): Variables {
    return {
      ...checkoutVariables({ ...process.env, PATH: join(this.folder, 'bin') + delimiter + process.env.PATH }, move),
      ...repositoryVariables(this.current.loop),
      ...(keepsToken(this.current.loop) && withoutForgeLogin(join(this.folder, 'no-login'))),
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
  warn?(message: string): void;
}

export async function openProject(
  { root, spec }: Loop,
  runner: CommandRunner,
  warn: (message: string) => void,
): Promise<OpenProject> {
  const git = new Git(runner, { cwd: root });
  const repository = await openRepository(git, `isolation: ${spec.runtime.isolation}`);
  return { runner, git, repository, warn, isSandboxed: await useSandbox(spec.runtime.sandbox, runner, warn) };
}
