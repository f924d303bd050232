import type { Lander } from '../../deliver/carry-over.ts';
import type { Branch, Destination } from '../../deliver/destination.ts';
import type { Author } from '../../deliver/messages/author.ts';
import { composeMessage } from '../../deliver/messages/message.ts';
import type { Submission } from '../../judge/change.ts';
import type { Judge, JudgeOptions } from '../../judge/judge.ts';
import { blame } from '../../judge/refusal.ts';
import { targetsOf } from '../../spec/commands/attempt-files.ts';
import type { CommandContext } from '../../spec/commands/context.ts';
import { onlyReads } from '../../spec/formats.ts';
import { guardsOf } from '../../spec/guards.ts';
import { type AttemptResult, hasRunToEnd } from '../../state/attempt-result.ts';
import type { Journal } from '../../state/journal/writer.ts';
import { KeptChanges } from '../../state/kept-changes.ts';
import { OutageError } from '../../sys/errors.ts';
import { GitError } from '../../sys/git/git.ts';
import { indent, someOf } from '../../sys/text/phrases.ts';
import { addsToken } from '../../sys/text/tokens.ts';
import type { Attempt } from '../../work/attempt.ts';
import type { Changed, Examiner, Worked } from '../../work/isolation/isolation.ts';
import { resultOfSetback } from '../../work/setback.ts';
import { patchBetween } from '../../workspace/capture.ts';
import type { Omissions } from '../../workspace/omissions.ts';
import { withOmissions } from '../../workspace/omissions.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { withHeld } from '../approval/holding.ts';
import type { Start } from './change-queue.ts';
import { ChangeQueue } from './change-queue.ts';
import type { LandingResult, Queued } from './queued.ts';
import { contextOf, submissionFor } from './queued.ts';
import type { Retry, SubmissionResult } from './result.ts';
import { asOrphan, logLanding, resultOfLanding } from './result.ts';
import { TipMeasurer } from './tip-measurer.ts';
import { limitedExaminer } from './verification.ts';

const MAX_FILES_TRIED = 5;

/** A finished change, and what is known of the work behind it. */
export interface Offer extends Pick<Changed, 'change' | 'result'> {
  patch?: Buffer;
  omissions?: Omissions;
  alsoAllowed?: string[];
  /** What it was made on. Undefined for a change that a person has approved. */
  start?: Start;
  /** The attempts on whose changes it was made, by a run that has died. Those may not have landed. */
  earlierParents?: string[];
  /** A person has said yes to these very edits. */
  isApproved?: boolean;
}

/** Lands what passes of changes for one branch. One that gets no result goes into the next stack. */
export type StackLander = (landing: Landing, stack: Queued[]) => Promise<Map<Submission, LandingResult>>;

/** What connects a run's attempts to the judge and the destination, with `isolation: worktree`. */
export class Landing implements Lander {
  readonly judge: Judge;
  readonly author: Author;
  readonly destination: Destination;
  readonly journal: Journal;
  readonly measurer: TipMeasurer;
  readonly kept: KeptChanges;
  readonly queue: ChangeQueue;
  readonly #workspace: Workspace;
  readonly #closing = new AbortController();
  #isMessageAccepted = false;
  #firstTests?: Promise<unknown>;

  constructor({ judge, author }: Lander, destination: Destination, journal: Journal, landStack: StackLander) {
    this.judge = judge;
    this.author = author;
    this.destination = destination;
    this.journal = journal;
    this.measurer = new TipMeasurer(judge, destination);
    this.kept = new KeptChanges(journal.store);
    this.#workspace = judge.workspace;
    this.queue = new ChangeQueue(judge, (stack) => landStack(this, stack));
  }

  /** Takes in what people have done to the destination and its base. */
  async sync(context: CommandContext, signal: AbortSignal): Promise<void> {
    this.judge.forget();
    await this.measurer.preflight(context, signal);
    await this.destination.sync?.(context, signal);
    // The base's tests run beside the first discovery. If they go wrong, `prepare` says so.
    const { spec } = this.#workspace.current.loop;
    if (this.#firstTests || !spec.local_proxy_command || !onlyReads(spec)) return;
    const asker = { context, signal: AbortSignal.any([signal, this.#closing.signal]) };
    this.#firstTests = Promise.allSettled([this.judge.tests.verdict(await this.destination.tip(signal), asker)]);
  }

  /** Called before each round, so that no worker is paid for a change that could not be judged. */
  async prepare(context: CommandContext, signal: AbortSignal): Promise<void> {
    const { hooks, tests } = this.judge;
    const { runtime, local_proxy_command: command } = this.#workspace.current.loop.spec;
    if (runtime.land?.hooks && !this.#isMessageAccepted) {
      const sample = composeMessage(this.author.style, [{ before: { id: 'src/example', record: {} } }], []);
      await hooks.requireAccepted(sample, (await this.destination.tip(signal)).commit, signal);
      this.#isMessageAccepted = true;
    }
    if (!command) return;
    this.journal.show({ type: 'doing', text: 'running the tests in a clean checkout' });
    await tests.baseline(await this.destination.tip(signal), { context, signal });
  }

  /** Landing stops at the first gate that refuses. A worker that asks early is better served by hearing from all. */
  examinerFor(attempt: Attempt, start: Start, retry?: Retry): Examiner {
    return limitedExaminer(attempt, async (change) => {
      await this.queue.untilSettled(start.parents);
      const { submission, branch } = await this.#queuedFor(attempt, { change, alsoAllowed: retry?.alsoAllowed });
      return this.judge.refusalsOf(submission, await this.optionsFor(attempt, branch));
    });
  }

  async optionsFor(attempt: Attempt, branch: Branch): Promise<JudgeOptions> {
    const { signal } = attempt;
    const [tip] = await Promise.all([branch.tip(signal), this.#workspace.template.readRefs()]);
    return { base: this.author.baseOf(branch, tip), context: contextOf(attempt), signal };
  }

  /** Keeps an attempt's edits, so that they outlive whatever happens next. Returns the patch's path. */
  keep({ logFile, waived }: Pick<Attempt, 'logFile' | 'waived'>, patch: Buffer): string {
    const path = this.kept.ofAttempt(logFile);
    const { runner, current } = this.#workspace;
    const text = patch.toString();
    const refusesTokens =
      guardsOf(current.loop.spec.runtime).some(({ name }) => name === 'no_junk') && !waived.includes('no_junk');
    // Any other patch may yet be applied, and masking would change it.
    const isRefused = runner.secrets.addedBy(text) || (refusesTokens && addsToken(text));
    this.kept.write(path, { patch: isRefused ? runner.secrets.mask(patch) : patch });
    return path;
  }

  /** Ends an attempt that finished elsewhere while the run was dead. The next on these targets lands its change, and starts no worker. */
  keepForLater(attempt: Pick<Attempt, 'logFile' | 'waived'>, ids: string[], worked: Worked): AttemptResult {
    const patch = worked.kind !== 'acted' && worked.patch ? this.keep(attempt, worked.patch) : undefined;
    if (worked.kind !== 'changed') return { ...worked.result, patch };
    const { base, commit } = worked.change;
    // What it was built on is not known, and may not have landed. Any list here excuses its first refusal.
    this.journal.emit({ type: 'queued', ids, base, commit, parents: [], symptom: worked.result.symptom });
    return { outcome: 'interrupted', patch };
  }

  /** Queues a change, and waits for what becomes of it. */
  async submit(attempt: Attempt, offer: Offer): Promise<SubmissionResult> {
    const {
      change: { base, commit },
      result: worked,
      omissions,
      start,
    } = offer;
    const diff = offer.patch ?? (await patchBetween(this.#workspace.template.git, base, commit));
    const patch = this.keep(attempt, diff);
    // A stack is judged under its first attempt's signal, so one that was cancelled must not join it.
    attempt.signal.throwIfAborted();
    const ids = targetsOf(attempt).map(({ id }) => id);
    const parents = start?.parents.length ? start.parents.map((parent) => parent.attempt.key) : offer.earlierParents;
    this.journal.emit({ type: 'queued', ids, base, commit, parents, symptom: worked.symptom });
    attempt.reached('landing');
    let queued: Queued;
    let landed: LandingResult;
    let wasQueued: boolean;
    try {
      queued = await this.#queuedFor(attempt, offer);
      const screened = start && (await this.#screen(queued, start));
      wasQueued = !screened;
      landed = screened ?? (await this.queue.submit(queued));
    } catch (error) {
      if (attempt.signal.aborted) return { outcome: 'interrupted', patch };
      const cause =
        error instanceof GitError ? new OutageError(`Git failed while landing.\n${indent(error.message)}`) : error;
      return { ...resultOfSetback(cause), patch };
    }

    const refusals = queued.submission.parts.flatMap((part) => landed.refused.get(part) ?? []);
    logLanding(queued, landed, this.#workspace.fromRoot);
    if ((landed.commit ?? landed.held) && refusals.length === 0) this.kept.remove(patch);
    const isOrphan = wasQueued && (offer.earlierParents || (start && !this.queue.haveParentsLanded(start)));
    const result = resultOfLanding(queued, isOrphan ? asOrphan(landed) : landed, worked, patch, (id) =>
      this.journal.state.landed.has(id),
    );
    if (this.#workspace.current.loop.spec.runtime.improve) {
      const files = queued.submission.files.map(({ path }) => this.#workspace.fromRoot(path));
      result.tried = { files: someOf(files, MAX_FILES_TRIED), shifts: landed.shifts ?? [] };
    }
    if (landed.held) return withHeld(result, landed.held, ids.length > 1);
    if (!omissions || !result.patch || !hasRunToEnd(result)) return result;
    return { ...result, reason: withOmissions(result.reason, `${diff}\n${refusals[0]?.output ?? ''}`, omissions) };
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#firstTests;
    await this.#workspace.caches.takeBack();
    if (this.journal.state.checkpoints.size === 0) this.#workspace.store.remove();
  }

  /** The cheap gates answer at once, so that nothing is built on a change that they refuse. */
  async #screen({ submission, attempt, branch }: Queued, start: Start): Promise<LandingResult | undefined> {
    const refused = await this.judge.screen(submission, {
      base: this.author.baseOf(branch, start),
      context: contextOf(attempt),
      signal: attempt.signal,
    });
    return refused && { refused: blame(submission.parts, refused) };
  }

  async #queuedFor(
    attempt: Attempt,
    { change, patch, start, alsoAllowed, isApproved }: Omit<Offer, 'result'>,
  ): Promise<Queued> {
    const { hooks, committer } = this.judge;
    const { land, approve } = this.#workspace.current.loop.spec.runtime;
    const branch = this.destination.branchFor(attempt.target.id);
    const edits = land?.hooks && !isApproved ? await hooks.rewrite(change, committer, attempt.signal) : change;
    const wasRefused = patch && attempt.patch !== undefined && this.kept.read(attempt.patch)?.equals(patch);
    const submission = submissionFor(
      attempt,
      { ...edits, baseTree: start?.tree, wasRefused },
      branch,
      this.#workspace,
      alsoAllowed,
    );
    return {
      submission,
      attempt,
      branch,
      needsApproval: Boolean(approve) && !isApproved && !attempt.person && !branch.isTrial,
    };
  }
}
