import { EXIT } from '../errors.ts';
import type { AttemptResult } from '../exec/attempt-result.ts';
import { captureTail } from '../exec/capture.ts';
import { EXIT_INFRA } from '../exec/symptom.ts';
import { openRepository, type Repository, tipOf } from '../git/repository.ts';
import { forgetLostWorktrees, Worktree } from '../git/worktree.ts';
import type { Attempt } from '../journal/attempt.ts';
import type { Loop } from '../spec/loop.ts';
import { indent, lastLines, oneLine } from '../text/phrases.ts';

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
  readonly #loop: Loop;
  readonly #free: Worktree[] = [];
  #repository?: Repository;

  constructor(loop: Loop) {
    this.#loop = loop;
  }

  async open(): Promise<Repository> {
    this.#repository ??= await openRepository(this.#loop.root, `isolation: ${this.#loop.spec.runtime.isolation}`);
    return this.#repository;
  }

  /** Lends a worktree at the branch's tip for the time of `use`. */
  async lend<Result>(attempt: Attempt, use: (lease: Lease) => Promise<Result>): Promise<Result | AttemptResult> {
    const repository = await this.open();
    const base = await tipOf(repository);
    const used = this.#free.pop();
    const worktree = used ?? new Worktree(repository, this.#loop.root);
    const lease: Lease = { repository, worktree, base, isFresh: !used };
    let isSound = false;
    try {
      const failure = await (used ? worktree.reset(base) : this.#furnish(lease, attempt));
      if (failure) return failure;
      const result = await use(lease);
      // The reset also lets go of any branch that the worker checked out.
      isSound =
        !lease.discard &&
        worktree.isReusable() &&
        (await worktree.reset(base).then(
          () => true,
          () => false,
        ));
      return result;
    } finally {
      if (isSound) this.#free.push(worktree);
      else worktree.remove();
    }
  }

  close(): void {
    for (const worktree of this.#free.splice(0)) worktree.remove();
    if (this.#repository) forgetLostWorktrees(this.#repository);
  }

  async #furnish({ worktree, base }: Lease, { signal, log }: Attempt): Promise<AttemptResult | undefined> {
    await worktree.create(base);
    const { setup, timeout } = this.#loop.spec.runtime;
    if (!setup) return undefined;
    log(`[setup] ${oneLine(setup)}\n`);
    const env = { LOOP_ROOT: this.#loop.root };
    const { exitCode, timedOut, output } = await captureTail(setup, {
      cwd: worktree.root,
      env,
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
    await worktree.noteFurniture();
    await worktree.reset(base);
    return undefined;
  }
}
