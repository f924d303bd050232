import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import pLimit from 'p-limit';
import { EXIT } from '../errors.ts';
import type { AttemptResult } from '../exec/attempt-result.ts';
import type { CommandRunner } from '../exec/runner.ts';
import { currentBranch, fastForward, refuseDirtyTree, tipOf } from '../git/repository.ts';
import type { Attempt } from '../journal/attempt.ts';
import type { Loop } from '../spec/loop.ts';
import { DiscoveryError } from '../targets/discover.ts';
import { oneLine } from '../text/phrases.ts';
import { discoverAt, findObjection } from './gates.ts';
import type { Change, CurrentLoop, Isolation, Workplace } from './isolation.ts';
import { brokenSetup, type Lease, WorktreePool } from './pool.ts';
import { relocate } from './relocate.ts';
import { restoreSnapshot, withSnapshots } from './snapshots.ts';

const CONFLICT = 'landing conflict';

/** The worktree was not fit to work in, and the attempt should start again in another. */
const START_OVER = Symbol('start over');

function commitMessage({ spec }: Loop, { target, waived }: Attempt): string {
  const trailers = [
    `Loop: ${spec.loop_slug}`,
    `Loop-Target: ${oneLine(target.id)}`,
    ...waived.map((name) => `Loop-Waived: ${oneLine(name)}`),
  ];
  return `${spec.loop_slug}: fix ${oneLine(target.id, 200)}\n\n${spec.goal}\n\n${trailers.join('\n')}`;
}

/** `isolation: worktree`: attempts work apart, and their changes land one at a time, each checked on top of the last. */
export class Landing implements Isolation {
  readonly #current: CurrentLoop;
  readonly #pool: WorktreePool;
  /** A mutex for moving the branch. */
  readonly #withBranch = pLimit(1);
  readonly #proxyPasses = new Map<string, boolean>();

  private constructor(current: CurrentLoop, pool: WorktreePool) {
    this.#current = current;
    this.#pool = pool;
  }

  static async open(current: CurrentLoop, runner: CommandRunner): Promise<Landing> {
    const pool = await WorktreePool.open(current, runner);
    await refuseDirtyTree(pool.git, pool.repository, current.loop);
    return new Landing(current, pool);
  }

  async open(original: Attempt): Promise<Workplace | AttemptResult> {
    const lease = await this.#pool.take(original);
    if ('outcome' in lease) return lease;
    const reason = await this.#reasonNotToStart(lease, original);
    if (reason) {
      await this.#pool.giveBack(lease);
      return reason === START_OVER ? this.open(original) : reason;
    }
    const attempt = relocate(original, lease.worktree.root);
    await restoreSnapshot(attempt.checkpoints, lease);
    return {
      attempt: { ...attempt, base: lease.base, checkpoints: withSnapshots(attempt.checkpoints, lease) },
      capture: (result) => this.#capture(lease, attempt, result),
      close: () => this.#pool.giveBack(lease),
    };
  }

  close(): void {
    this.#pool.close();
  }

  /** A target's absence after the work proves nothing unless the worktree listed it before. */
  async #reasonNotToStart(lease: Lease, attempt: Attempt): Promise<AttemptResult | typeof START_OVER | undefined> {
    const loop = this.#current.loop;
    const { id } = attempt.target;
    if (loop.spec.runtime.done_when === 'verified') return undefined;
    const listing = await discoverAt(lease.worktree.root, loop, attempt);
    if (!(listing instanceof DiscoveryError) && listing.targets.has(id)) return undefined;

    return this.#withBranch(async () => {
      const project = await discoverAt(loop.root, loop, attempt);
      if (project instanceof DiscoveryError) return { outcome: 'infra', symptom: 'discovery failed' };
      if (!project.targets.has(id)) return { outcome: 'finished' };
      lease.discard = true;
      if (!lease.isFresh || lease.base !== (await tipOf(this.#pool.git))) return START_OVER;
      if (listing instanceof DiscoveryError) return brokenSetup(`In a fresh worktree: ${listing.message}`);
      if (listing.targets.size === 0)
        return brokenSetup(`A fresh worktree lists nothing, while the project lists ${oneLine(id)}.`);
      return {
        outcome: 'blocked',
        reason: 'A worktree does not list it, so it may be an untracked or ignored file. Commit it.',
      };
    });
  }

  async #capture(lease: Lease, attempt: Attempt, work: AttemptResult): Promise<Change | AttemptResult> {
    const { worktree, base } = lease;
    if (!worktree.exists()) return { ...work, outcome: 'failed', symptom: 'the worker removed its worktree' };
    const commit = await worktree.commit(base, commitMessage(this.#current.loop, attempt));
    return commit ? { submit: () => this.#submit(commit, lease, attempt, work) } : work;
  }

  async #submit(
    commit: string,
    lease: Lease,
    attempt: Attempt,
    work: AttemptResult,
  ): Promise<AttemptResult & { isConflict?: boolean }> {
    const { worktree, base } = lease;

    const isOffered = (work.outcome === 'finished' || work.outcome === 'failed') && !work.reportedFailure;
    const objection = isOffered ? await this.#objectionTo(commit, base, lease, attempt) : work;
    const result = objection ?? (await this.#withBranch(() => this.#land(commit, lease, attempt)));
    if (result.outcome === 'finished') return result;

    const patch = attempt.logFile.replace(/\.log$/, '.patch');
    mkdirSync(dirname(join(this.#current.loop.root, patch)), { recursive: true });
    await worktree.savePatch(commit, join(this.#current.loop.root, patch));
    const isConflict = (!objection && result.symptom === CONFLICT) || undefined;
    return { ...result, symptom: isConflict ? CONFLICT : (work.symptom ?? result.symptom), patch, isConflict };
  }

  #objectionTo(
    commit: string,
    parent: string,
    { worktree }: Lease,
    attempt: Attempt,
  ): Promise<AttemptResult | undefined> {
    return findObjection({
      loop: this.#current.loop,
      attempt,
      worktree,
      commit,
      parent,
      proxyPasses: this.#proxyPasses,
    });
  }

  async #land(checked: string, lease: Lease, attempt: Attempt): Promise<AttemptResult> {
    const { repository, worktree } = lease;
    let [commit, parent] = [checked, lease.base];
    for (let tip = await tipOf(this.#pool.git); tip !== parent; tip = await tipOf(this.#pool.git)) {
      attempt.log(`[landing] Checking again on top of ${tip.slice(0, 7)}.\n`);
      const conflicts = await worktree.replay(commit, tip);
      if (conflicts.length > 0) {
        return {
          outcome: 'failed',
          symptom: CONFLICT,
          reason: `The change conflicts with the branch in ${oneLine(conflicts.join(', '), 500)}.`,
        };
      }
      const replayed = await worktree.commit(tip, commitMessage(this.#current.loop, attempt));
      if (!replayed) return { outcome: 'finished' };
      const objection = await this.#objectionTo(replayed, tip, lease, attempt);
      if (objection) return objection;
      [commit, parent] = [replayed, tip];
    }

    attempt.signal.throwIfAborted();
    if ((await currentBranch(this.#pool.git)) !== repository.branch) {
      const message =
        'Another branch was checked out during the run, so nothing more lands. Switch back, and run again.';
      return {
        outcome: 'infra',
        symptom: 'the branch changed',
        halt: { exit: EXIT.needsPerson, message, skipFinalDiscovery: true },
      };
    }
    const failure = await fastForward(this.#pool.git, commit);
    if (failure)
      return { outcome: 'blocked', reason: `The change passed, but git would not land it: ${oneLine(failure, 500)}` };
    attempt.log(`[landing] Landed as ${commit.slice(0, 7)}.\n`);
    return { outcome: 'finished', commit };
  }
}
