import pLimit from 'p-limit';
import type { Branch } from '../../deliver/destination.ts';
import type { Submission } from '../../judge/change.ts';
import type { Judge } from '../../judge/judge.ts';
import { LandingQueue } from '../../judge/queue/queue.ts';
import { StackBuilder } from '../../judge/stack.ts';
import type { Target } from '../../state/target.ts';
import { pathsOf } from '../../state/target-files.ts';
import { acquire } from '../../sys/acquire.ts';
import type { Revision } from '../../sys/git/repository.ts';
import type { LandingResult, Queued } from './queued.ts';

const MIN_CAPACITY = 8;

/** The most changes that wait for the gates, or are at them. */
export const queueCapacity = (parallel: number): number => Math.max(MIN_CAPACITY, 2 * parallel);

/** Where an attempt starts: on the branch's tip, and on the queued changes that are likely to land there first. */
export interface Start extends Revision {
  parents: Queued[];
}

/** Lands what passes of changes for one branch. One that gets no result goes into the next stack. */
type LandStack = (stack: Queued[]) => Promise<Map<Submission, LandingResult>>;

/** A run's finished changes, from when their workers end until they have landed or been refused. */
export class ChangeQueue {
  readonly #judge: Judge;
  readonly #queue: LandingQueue<Queued, LandingResult>;
  readonly #room = pLimit(MIN_CAPACITY);
  readonly #pending = new Map<Queued, Promise<unknown>>();
  readonly #landed = new WeakSet<Queued>();

  constructor(judge: Judge, landStack: LandStack) {
    this.#judge = judge;
    this.#queue = new LandingQueue(async (waiting) => {
      // A stack is for one branch, and is either all landed or all held.
      const [{ branch, needsApproval }] = waiting as [Queued];
      const stack = waiting.filter((each) => each.branch.name === branch.name && each.needsApproval === needsApproval);
      const bySubmission = await landStack(stack);
      const results = new Map<Queued, LandingResult>();
      for (const each of stack) {
        const result = bySubmission.get(each.submission);
        if (result) results.set(each, result);
        if (result && !each.submission.parts.some((part) => result.refused.has(part))) this.#landed.add(each);
      }
      return results;
    });
  }

  set capacity(most: number) {
    this.#room.concurrency = most;
  }

  /** Keeps the next stack from forming until the function that it returns is called. */
  expect(): () => void {
    return this.#queue.expect();
  }

  /** The attempt gives up its slot once there is room. What a person has approved at one time needs none, and is one stack. */
  async submit(queued: Queued): Promise<LandingResult> {
    const { slot, approved } = queued.attempt;
    const leave = approved ? undefined : await acquire(this.#room);
    const result = this.#queue.submit(queued).finally(() => {
      this.#pending.delete(queued);
      leave?.();
    });
    this.#pending.set(queued, Promise.allSettled([result]));
    if (this.#pending.size >= this.#room.concurrency) this.#queue.hurry();
    slot?.release();
    return result;
  }

  /** A held change may never land, and one that follows a refused one is likely to be refused too, so neither is built on. */
  async topOf(branch: Branch, tip: Revision, signal: AbortSignal): Promise<Start> {
    const likely = [...this.#pending.keys()].filter(
      (each) => each.branch.name === branch.name && !each.needsApproval && !each.attempt.patch,
    );
    const { workspace, committer } = this.#judge;
    const submissions = likely.map(({ submission }) => submission);
    const { top, layers } = await new StackBuilder(
      workspace.template.git.with({ signal }),
      committer,
      tip,
      submissions,
    ).buildWhatFits();
    return {
      ...top,
      parents: likely.filter((each) => layers.some(({ submission }) => submission === each.submission)),
    };
  }

  /** Whether all that `start` was built on has landed. */
  haveParentsLanded({ parents }: Start): boolean {
    return parents.every((parent) => this.#landed.has(parent));
  }

  async untilSettled(changes: Queued[]): Promise<void> {
    if (changes.length > 0) this.#queue.hurry();
    await Promise.all(changes.map((each) => this.#pending.get(each)));
  }

  /** Waits for the queued changes that touch a file of `targets`, since those may have fixed them, or moved their findings. */
  untilMeasured(targets: Target[]): Promise<void> {
    const { current, fromRoot } = this.#judge.workspace;
    const files = new Set(
      this.#pending.size > 0 ? targets.flatMap((target) => pathsOf(target, current.loop.root)) : [],
    );
    return this.untilSettled(
      [...this.#pending.keys()].filter(({ submission }) =>
        submission.files.some(({ path }) => files.has(fromRoot(path))),
      ),
    );
  }
}
