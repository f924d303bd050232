import { existsSync, lstatSync, mkdirSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { describeExit } from '../spec/commands/roles.ts';
import type { Loop } from '../spec/loop.ts';
import { expectedError, OutageError } from '../sys/errors.ts';
import { unlessGone } from '../sys/files/deletable.ts';
import type { Move } from '../sys/files/relocate.ts';
import { isInside } from '../sys/files/relocate.ts';
import { removeLargeTree } from '../sys/files/remove.ts';
import { isPresent } from '../sys/files/walk.ts';
import { Clone, SUBMODULE_MODE } from '../sys/git/clone.ts';
import { GitError } from '../sys/git/git.ts';
import { untrackedPaths } from '../sys/git/repository.ts';
import { diffTrees, type FileChange } from '../sys/git/trees.ts';
import type { Confinement } from '../sys/processes/environment.ts';
import { toJson } from '../sys/text/json.ts';
import { commandLine, indent, lastLines, printable } from '../sys/text/phrases.ts';
import { BrokenSetup } from './broken-setup.ts';
import { cachePaths, untilEditsShow } from './cache.ts';
import {
  breakHardLinks,
  copyIn,
  copyLimits,
  DEPENDENCY_FOLDERS,
  linksToDependencies,
  linkWithin,
  pathsToCopy,
  removeExceptions,
} from './copy.ts';
import { BubblewrapSandbox } from './sandbox/sandbox.ts';
import { SetupOutputs } from './setup-outputs.ts';
import type { Workspace } from './workspace.ts';

const LOCK_FILES = /(^|\/)([^/]+\.lockb?|[^/]+-lock\.(json|yaml)|npm-shrinkwrap\.json|go\.sum|requirements[^/]*\.txt)$/;

/** What a checkout is being made ready for. */
export interface Purpose {
  signal: AbortSignal;
  log?(text: string): void;
  /** For a checkout of the gates: the name under which its `cache` lasts. Any other is reset with the rest. */
  cacheName?: string;
}

const preparationOf = ({ spec: { runtime } }: Loop): string => toJson([runtime.copy, runtime.setup, runtime.cache]);

/** A private clone with what `copy` and `setup` add. It lies outside the project, whose linter and tests would see it. */
export class Checkout {
  readonly clone: Clone;
  /** The loop's root, in this checkout. */
  readonly root: string;
  /** From the project's top to its own. */
  readonly move: Move;
  readonly confinement: Confinement;
  readonly #workspace: Workspace;
  readonly #folder: string;
  readonly #preparation: string;
  readonly #sandbox?: BubblewrapSandbox;
  readonly #caches: string[];
  #outputs?: SetupOutputs;

  private constructor(workspace: Workspace) {
    const { top } = workspace.repository;
    this.#workspace = workspace;
    this.#folder = workspace.newFolder();
    this.#preparation = preparationOf(workspace.current.loop);
    this.#caches = cachePaths(workspace.current.loop, top);
    // Some tools go by the folder's name. An unusual one would be escaped in their output, and then not be recognised.
    this.move = { from: top, to: join(this.#folder, /^\w[\w.-]*$/.test(basename(top)) ? basename(top) : 'project') };
    this.clone = new Clone(workspace.template, this.move.to, join(this.#folder, '.private'));
    this.root = join(this.move.to, relative(top, workspace.current.loop.root));
    const { policy } = workspace;
    this.#sandbox =
      policy && new BubblewrapSandbox(policy, { own: this.move.to }, join(this.#folder, '.private/sandbox'));
    this.confinement = { variables: () => workspace.variables(this.move), sandbox: this.#sandbox };
  }

  /** A checkout of `commit`: `used` put back as it was, or a new one if that cannot be done. */
  static async of(
    commit: string,
    workspace: Workspace,
    used: Checkout | undefined,
    purpose: Purpose,
  ): Promise<Checkout> {
    workspace.store.restore();
    if (used && (await used.#tryToReuse(commit, purpose.signal))) return used;
    if (used) await workspace.caches.takeBack(used.move);
    await used?.remove();
    const checkout = new Checkout(workspace);
    try {
      await checkout.#prepare(commit, purpose);
      return checkout;
    } catch (error) {
      await checkout.remove();
      if (error instanceof BrokenSetup) error.commit = commit;
      throw error;
    }
  }

  exists(): boolean {
    return unlessGone(() => lstatSync(this.move.to))?.isDirectory() === true;
  }

  /** Whether this path is in a cache, or `copy` or `setup` made it or a folder that it is in. */
  readonly isSetupOutput = (path: string): boolean =>
    this.#caches.some((cache) => isInside(path, cache)) || (this.#outputs?.covers(path) ?? false);

  /** Whether a command of the spec writes its report to this path, as it does when a worker runs it. */
  isReport(path: string): boolean {
    const { tests, target_discovery_command } = this.#workspace.current.loop.spec;
    return [...tests, ...target_discovery_command].some(
      ({ report }) => report && join(this.root, report) === join(this.move.to, path),
    );
  }

  remove(): Promise<void> {
    return removeLargeTree(this.#folder);
  }

  async #tryToReuse(commit: string, signal: AbortSignal): Promise<boolean> {
    try {
      if (!this.exists()) return false;
      const changes =
        commit === this.clone.commit ? [] : await diffTrees(this.clone.git(signal), this.clone.commit, commit);
      if (this.#isOutdatedBy(changes)) return false;
      const untracked = await this.#untracked(signal);
      // A name that is not UTF-8 is garbled in git's output, so that file could not be removed.
      if (untracked.some((path) => path.includes('\uFFFD')) || !this.#outputs?.restore(untracked)) return false;
      this.#sandbox?.reset();
      if (this.#outputs.hasLasting) await untilEditsShow(this.move.to, changes, signal);
      await this.#checkOut(commit, signal);
      return true;
    } catch (error) {
      signal.throwIfAborted();
      // Whatever its last user did to it, such as taking away permissions, a new checkout will not have.
      if (expectedError(error)) return false;
      throw error;
    }
  }

  #isOutdatedBy(changes: FileChange[]): boolean {
    const { loop } = this.#workspace.current;
    if (preparationOf(loop) !== this.#preparation) return true;
    const isPrepared = Boolean(loop.spec.runtime.copy ?? loop.spec.runtime.setup);
    return changes.some(
      ({ path, mode, modeBefore }) =>
        [mode, modeBefore].includes(SUBMODULE_MODE) || (isPrepared && LOCK_FILES.test(path)),
    );
  }

  async #untracked(signal: AbortSignal): Promise<string[]> {
    const strayRepository = relative(this.move.to, join(this.root, '.git'));
    return [
      ...new Set([
        '.git',
        strayRepository,
        ...this.clone.submodules,
        ...(await untrackedPaths(this.clone.git(signal))),
      ]),
    ];
  }

  async #checkOut(commit: string, signal: AbortSignal): Promise<void> {
    await this.clone.checkOut(commit, signal);
    // A commit may have deleted the root's last file.
    mkdirSync(this.root, { recursive: true });
  }

  async #prepare(commit: string, purpose: Purpose): Promise<void> {
    const { signal, cacheName } = purpose;
    const { caches } = this.#workspace;
    const { copy, setup } = this.#workspace.current.loop.spec.runtime;
    await this.clone.create(commit, signal).catch((error: unknown) => {
      if (!(error instanceof GitError)) throw error;
      const advice =
        'If a filter or a submodule needs something that only the project has, put "isolation: none" under runtime.';
      throw new BrokenSetup(`git cannot check the project out elsewhere:\n${indent(printable(error.message))}`, advice);
    });
    mkdirSync(this.root, { recursive: true });
    // The tracked files are newer than all that is in it, so no tool takes its contents to be theirs.
    if (this.#caches.length > 0) await caches.copyInto(this.move, cacheName, signal);
    if (copy || !setup) await this.#copy(copy ?? DEPENDENCY_FOLDERS, signal);
    if (setup) {
      await this.#runSetup(setup, purpose);
      await this.#replaceLinks(signal);
    }
    // The root itself is untracked if no commit has a file in it, and a worker's files there are not setup's.
    const outputs = (await this.#untracked(signal)).filter((path) => !isInside(this.root, join(this.move.to, path)));
    this.#outputs = new SetupOutputs(outputs, this.move.to, {
      originals: [this.move.from, ...caches.foldersOf()],
      backups: join(this.#folder, '.private/backups'),
      lasting: cacheName ? this.#caches : [],
    });
    if (setup) await this.#checkOut(commit, signal);
  }

  async #copy(globs: string[], signal: AbortSignal): Promise<void> {
    const { template, current } = this.#workspace;
    const untracked = await untrackedPaths(template.project.with({ signal }));
    for (const path of pathsToCopy(globs, untracked, { top: this.move.from, root: current.loop.root })) {
      if (!existsSync(join(this.move.from, path)) || isPresent(join(this.move.to, path))) continue;
      await this.#copyIn(path, signal);
      removeExceptions(globs, path, { top: this.move.to, root: this.root });
    }
  }

  #copyIn(path: string, signal: AbortSignal): Promise<void> {
    const { runner, current } = this.#workspace;
    return copyIn(runner, path, this.move, copyLimits(current.loop, signal));
  }

  async #runSetup(command: string, { signal, log }: Purpose): Promise<void> {
    const { runner, current } = this.#workspace;
    const { root: projectRoot, spec } = current.loop;
    const { root: cwd, confinement } = this;
    log?.(`[setup] ${commandLine(command)}\n`);
    const result = await runner.capture(command, {
      role: 'setup',
      cwd,
      confinement,
      context: { projectRoot },
      timeoutMs: spec.runtime.timeout,
      signal,
    });
    const problem =
      `runtime.setup ${describeExit(result)}: ${commandLine(command)}\n${indent(lastLines(result.output, 20))}`.trimEnd();
    if (result.answer === 'unknown') throw new OutageError(problem);
    if (result.answer === 'failed') throw await this.#workspace.brokenSetup(problem, this.move.to);
  }

  /** Through the links that `setup` made, a worker would write to the user's own dependencies. */
  async #replaceLinks(signal: AbortSignal): Promise<void> {
    const untracked = await untrackedPaths(this.clone.git(signal));
    breakHardLinks(untracked, this.move.to, join(this.#folder, '.private/spare'));
    const links = linksToDependencies(untracked, this.move);
    for (const [path, target] of links) {
      // The copy goes where the project has it, since that is where its rewritten paths lead.
      if (path === target || !isPresent(join(this.move.to, target))) await this.#copyIn(target, signal);
      if (path !== target) linkWithin(this.move, path, target);
    }
    // In a workspace, each package has a node_modules of its own.
    if ([...links.keys()].some((path) => basename(path) === 'node_modules')) await this.#copy(['node_modules'], signal);
  }
}
