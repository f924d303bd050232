import { EXIT } from '../errors.ts';
import type { AttemptResult } from '../exec/attempt-result.ts';
import { EXIT_INFRA } from '../exec/roles.ts';
import type { CommandRunner } from '../exec/runner.ts';
import { Git } from '../git/git.ts';
import { openRepository, type Repository, tipOf } from '../git/repository.ts';
import { forgetLostWorktrees, Worktree } from '../git/worktree.ts';
import type { Attempt } from '../journal/attempt.ts';
import { indent, lastLines, oneLine } from '../text/phrases.ts';
import type { CurrentLoop } from './isolation.ts';

export interface Lease {
  repository: Repository;
  worktree: Worktree;
  /** The commit that the worktree starts from. */
  base: string;
  /** Whether no attempt has used it before. */
  isFresh: boolean;
  /** Set it to keep the worktree from being used again. */
  discard?: boolean;
}

/** No target is to blame for this, and no target would fare better. */
export function brokenSetup(problem: string): AttemptResult {
  const message = `${problem}\nA worktree holds only what is committed. runtime.setup must add the rest, such as "npm ci".`;
  return { outcome: 'infra', symptom: 'broken setup', halt: { exit: EXIT.failed, message } };
}

/** Worktrees are reset and reused, so that `setup` runs once for each. */
export class WorktreePool {
  readonly git: Git;
  readonly repository: Repository;
  readonly #current: CurrentLoop;
  readonly #free: Worktree[] = [];

  private constructor(current: CurrentLoop, git: Git, repository: Repository) {
    this.#current = current;
    this.git = git;
    this.repository = repository;
  }

  static async open(current: CurrentLoop, runner: CommandRunner): Promise<WorktreePool> {
    const git = new Git(runner, { cwd: current.loop.root });
    return new WorktreePool(
      current,
      git,
      await openRepository(git, `isolation: ${current.loop.spec.runtime.isolation}`),
    );
  }

  /** A worktree at the branch's tip. */
  async take(attempt: Attempt): Promise<Lease | AttemptResult> {
    const base = await tipOf(this.git);
    const used = this.#free.pop();
    const worktree = used ?? new Worktree(this.git, this.repository, this.#current.loop.root);
    worktree.signal = attempt.signal;
    const lease = { repository: this.repository, worktree, base, isFresh: !used };
    return (await (used ? worktree.reset(base) : this.#setUp(lease, attempt))) ?? lease;
  }

  async giveBack({ worktree, base, discard }: Lease): Promise<void> {
    // The reset also lets go of any branch that the worker checked out.
    const isSound =
      !discard &&
      worktree.isReusable() &&
      (await worktree.reset(base).then(
        () => true,
        () => false,
      ));
    if (isSound) this.#free.push(worktree);
    else worktree.remove();
  }

  close(): void {
    for (const worktree of this.#free.splice(0)) worktree.remove();
    forgetLostWorktrees(this.repository);
  }

  async #setUp({ worktree, base }: Lease, { runner, signal, log }: Attempt): Promise<AttemptResult | undefined> {
    await worktree.create(base);
    const { setup, timeout } = this.#current.loop.spec.runtime;
    if (!setup) return undefined;
    log(`[setup] ${oneLine(setup)}\n`);
    const context = { projectRoot: this.#current.loop.root };
    const { exitCode, timedOut, output } = await runner.capture(setup, {
      role: 'setup',
      cwd: worktree.root,
      context,
      timeoutMs: timeout,
      signal,
    });
    if (exitCode !== 0) log(output);
    if (exitCode === EXIT_INFRA) return { outcome: 'infra', symptom: 'setup met an outage' };
    if (exitCode !== 0 || timedOut) {
      return brokenSetup(
        `runtime.setup ${timedOut ? 'timed out' : `exited ${exitCode}`}: ${oneLine(setup)}\n${indent(lastLines(output, 20))}`,
      );
    }
    await worktree.noteSetupOutputs();
    await worktree.reset(base);
    return undefined;
  }
}
