import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Branch, Destination } from '../../deliver/destination.ts';
import { composeMessage } from '../../deliver/messages/message.ts';
import type { Judges } from '../../judge/judges.ts';
import { LandingQueue } from '../../judge/queue/queue.ts';
import type { Submission } from '../../judge/stack.ts';
import { targetsOf } from '../../spec/commands/attempt-files.ts';
import type { CommandContext } from '../../spec/commands/context.ts';
import type { AttemptResult } from '../../state/attempt-result.ts';
import { isOffered } from '../../state/attempt-result.ts';
import type { Journal } from '../../state/journal/writer.ts';
import { HeldStore } from '../../state/kept-changes.ts';
import { codeOf, expectedError, messageOf, OutageError } from '../../sys/errors.ts';
import { unlessGone } from '../../sys/files/deletable.ts';
import { withBranchLock } from '../../sys/git/branch-lock.ts';
import { GitError } from '../../sys/git/git.ts';
import { diffTrees, writePatch } from '../../sys/git/trees.ts';
import { indent, oneLine } from '../../sys/text/phrases.ts';
import type { Approved, Attempt } from '../../work/attempt.ts';
import { checkoutFiles } from '../../work/isolation/checkout-files.ts';
import type { Change, Isolation, Retry, SubmissionResult, Workplace } from '../../work/isolation/isolation.ts';
import { applyInCheckout, refFor, restoreSnapshot, withSnapshots } from '../../work/isolation/snapshots.ts';
import { resultOfSetback } from '../../workspace/broken-setup.ts';
import type { Capture, CapturedChange } from '../../workspace/capture.ts';
import { captureChange, problemWith, withOmissions } from '../../workspace/capture.ts';
import type { Checkout } from '../../workspace/checkout.ts';
import { attemptInCheckout, CheckoutPool } from '../../workspace/pool.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { changeFromPatches, withHeld } from '../approval/holding.ts';
import { landedExample } from '../attempts/example.ts';
import type { LandingResult } from './land.ts';
import { holdSubmissions, landSubmissions } from './land.ts';
import { logLanding, resultOfLanding } from './result.ts';
import { type OfferedChange, submissionOf } from './submission.ts';
import { TipMeasurer } from './tip-measurer.ts';
import { Verification } from './verification.ts';

const MIN_PATIENCE_MS = 1000;

const patchOf = ({ logFile }: Attempt): string => logFile.replace(/\.log$/, '.patch');

/** `isolation: worktree`: each attempt works in a private clone, and its change lands once it has passed the gates in a clean one. */
export class Landing implements Isolation {
  readonly measurer: TipMeasurer;
  readonly copiesLedger = true;
  readonly #workspace: Workspace;
  readonly #judges: Judges;
  readonly #destination: Destination;
  readonly #journal: Journal;
  readonly #pool: CheckoutPool;
  readonly #queue: LandingQueue<Submission, LandingResult>;
  #isMessageAccepted = false;

  constructor(judges: Judges, destination: Destination, journal: Journal) {
    const { workspace } = judges.clean;
    this.measurer = new TipMeasurer(judges, destination);
    this.#workspace = workspace;
    this.#judges = judges;
    this.#destination = destination;
    this.#journal = journal;
    this.#pool = new CheckoutPool(workspace);
    this.#queue = new LandingQueue(
      (submissions) => this.#land(submissions),
      // Waiting a little for the other workers can save a whole run of the tests.
      () =>
        workspace.current.loop.spec.local_proxy_command
          ? Math.max(MIN_PATIENCE_MS, judges.proxy.lastDurationMs / 2)
          : 0,
    );
  }

  async prepare(context: CommandContext, signal: AbortSignal): Promise<void> {
    const { hooks, author, proxy } = this.#judges;
    if (hooks && !this.#isMessageAccepted) {
      const sample = composeMessage(author.style, [{ before: { id: 'src/example', record: {} } }], []);
      await hooks.requireAccepted(sample, (await this.#destination.tip(signal)).commit, signal);
      this.#isMessageAccepted = true;
    }
    const command = this.#workspace.current.loop.spec.local_proxy_command;
    if (!command) return;
    this.#journal.show({ type: 'doing', text: 'running the local proxy in a clean checkout' });
    await proxy.guards(command, await this.#destination.tip(signal), context, signal);
  }

  async resume(attempt: Attempt): Promise<Change | undefined> {
    if (attempt.approved && !attempt.approved.isUnfinished) return this.#resumeApproved(attempt, attempt.approved);
    const queued = this.#journal.state.queued.get(attempt.target.id);
    const git = this.#workspace.template.git.with({ signal: attempt.signal });
    const isSameJob = queued && isDeepStrictEqual(new Set(queued.ids), new Set(targetsOf(attempt).map(({ id }) => id)));
    if (!isSameJob || !(await git.succeeds('cat-file', '-e', queued.commit))) return undefined;
    attempt.log('[landing] An earlier attempt had finished this change, so it is not made again.\n');
    const { base, commit, symptom } = queued;
    const change = { base, commit, files: await diffTrees(git, base, commit) };
    await this.#keepPatch(attempt, change);
    return { submit: () => this.#submit(attempt, change, { outcome: 'finished', symptom }) };
  }

  async open(attempt: Attempt, retry?: Retry): Promise<Workplace | AttemptResult> {
    const stopExpecting = this.#queue.expect();
    const branch = this.#destination.branchFor(attempt.target.id);
    const checkout = await this.#pool.take(attempt, branch).catch((error: unknown) => {
      stopExpecting();
      throw error;
    });
    if ('outcome' in checkout) {
      stopExpecting();
      return checkout;
    }
    await this.#restoreFiles(attempt, checkout, retry);
    const checkpoints = withSnapshots(attempt, checkout, this.#workspace.store, this.#judges.author.committer);
    const isRetry = retry !== undefined || attempt.number > 1 || attempt.patch !== undefined;
    const example = isRetry && (await landedExample(this.#workspace, checkout.clone.commit, attempt));
    const evidence = [attempt.evidence, branch.repair?.feedback, example].filter(Boolean).join('\n');
    const verification = new Verification(this.#judges, branch, attempt, checkout, retry?.files);
    return {
      attempt: {
        ...attemptInCheckout({ ...attempt, evidence }, checkout),
        checkpoints,
        verify: verification.answer,
        checkout: checkoutFiles(this.#judges, checkout, attempt.signal),
      },
      capture: (result) =>
        this.#capture(attempt, checkout, result, { alsoAllowed: retry?.files, verifiedBy: verification.gates }).finally(
          stopExpecting,
        ),
      close: () => {
        stopExpecting();
        this.#pool.giveBack(checkout);
      },
    };
  }

  close(): void {
    const { queued, checkpoints } = this.#journal.state;
    if (queued.size + checkpoints.size === 0) this.#workspace.store.remove();
  }

  /** If it no longer applies, the worker makes it again, and a person is asked again. */
  async #resumeApproved(attempt: Attempt, { patches }: Approved): Promise<Change | undefined> {
    const tip = await this.#destination.branchFor(attempt.target.id).tip(attempt.signal);
    const change = await changeFromPatches(this.#judges, patches, tip.commit, attempt.signal);
    attempt.log(
      `[landing] ${change ? 'A person has approved this change.' : 'The approved change no longer applies, so it is made again.'}\n`,
    );
    if (!change) return undefined;
    await this.#keepPatch(attempt, change);
    // It was within its bounds when it was held, with whatever files that attempt was allowed.
    const alsoAllowed = change.files.map(({ path }) => this.#workspace.fromRoot(path));
    return {
      submit: () => this.#submit(attempt, { ...change, alsoAllowed, isApproved: true }, { outcome: 'finished' }),
    };
  }

  /** Gives a checkout the work that its attempt carries on from. */
  async #restoreFiles(attempt: Attempt, checkout: Checkout, retry?: Retry): Promise<void> {
    const { approved, checkpoints, signal } = attempt;
    if (retry?.commit) await applyInCheckout(checkout, retry.commit, signal);
    else if (retry || !approved?.isUnfinished || checkpoints.snapshot()) await restoreSnapshot(attempt, checkout);
    else {
      const change = await changeFromPatches(this.#judges, approved.patches, checkout.clone.commit, signal);
      if (!change || !(await applyInCheckout(checkout, change.commit, signal))) checkpoints.forget();
    }
  }

  /** A stack is for one branch, and is either all landed or all held. Other changes go into the next. */
  #land(submissions: Submission[]): Promise<Map<Submission, LandingResult>> {
    const branchOf = ({ attempt }: Submission): Branch => this.#destination.branchFor(attempt.target.id);
    const [first] = submissions as [Submission];
    const branch = branchOf(first);
    const stacked = submissions.filter(
      (each) => branchOf(each).name === branch.name && each.isApproved === first.isApproved,
    );
    if (
      this.#workspace.current.loop.spec.runtime.approve &&
      !first.isApproved &&
      !first.attempt.person &&
      !branch.isTrial
    )
      return holdSubmissions(this.#judges, branch, new HeldStore(this.#journal.store), stacked);
    return withBranchLock(this.#workspace.repository, first.attempt.signal, () =>
      landSubmissions(this.#judges, branch, this.#journal, stacked),
    );
  }

  /** One attempt's mess fails that attempt, and never the run. */
  async #capture(
    attempt: Attempt,
    checkout: Checkout,
    result: AttemptResult,
    extras: Omit<OfferedChange, keyof CapturedChange>,
  ): Promise<Change | AttemptResult> {
    const failed = (symptom: string, reason?: string): AttemptResult =>
      result.outcome === 'finished' || result.outcome === 'failed'
        ? { ...result, outcome: 'failed', symptom, reason }
        : result;
    if (!this.#workspace.template.exists())
      return resultOfSetback(new OutageError('Something emptied TMPDIR. Set it to a folder that is left alone.'));
    if (!checkout.exists()) return failed('the worker removed its checkout');
    let capture: Capture;
    try {
      this.#workspace.store.restore();
      capture = await captureChange(
        checkout,
        this.#judges.author.committer,
        `A change to ${oneLine(attempt.target.id, 200)}`,
        attempt.signal,
      );
    } catch (error) {
      if (!expectedError(error) || codeOf(error) === 'EMFILE') throw error;
      return failed(
        'its change cannot be captured',
        `Its change cannot be captured: ${oneLine(messageOf(error), 500)}`,
      );
    }

    const { change, leftOut } = capture;
    const explain = (ended: SubmissionResult, text: string): Promise<SubmissionResult> =>
      withOmissions(ended, text, checkout, capture, attempt.signal);
    for (const path of leftOut) attempt.log(`[landing] Left out, as a repository of its own: ${oneLine(path)}\n`);
    if (change.files.length === 0) return explain(result, attempt.target.id);

    const patch = await this.#keepPatch(attempt, change);
    const problem = isOffered(result) ? problemWith(capture, patch, this.#workspace) : result;
    if (problem) return { ...problem, patch: patchOf(attempt) };
    return {
      submit: () =>
        this.#submit(attempt, { ...change, ...extras }, result, (refused, output) =>
          explain(refused, `${patch}\n${output}`),
        ),
    };
  }

  /** Written before any gate runs, so that the work outlives whatever happens next. Returns its text, unmasked. */
  async #keepPatch(attempt: Attempt, { base, commit }: CapturedChange): Promise<string> {
    const { template, current } = this.#workspace;
    const path = join(current.loop.root, patchOf(attempt));
    await writePatch(template.git, base, commit, path);
    const patch = unlessGone(() => readFileSync(path)) ?? Buffer.alloc(0);
    const masked = this.#workspace.runner.secrets.mask(patch);
    if (!masked.equals(patch)) writeFileSync(path, masked);
    return patch.toString();
  }

  async #submit(
    attempt: Attempt,
    change: OfferedChange,
    worked: AttemptResult,
    explain?: (refused: SubmissionResult, output: string) => Promise<SubmissionResult>,
  ): Promise<SubmissionResult> {
    // A stack is judged under its first attempt's signal, so one that was cancelled must not join it.
    attempt.signal.throwIfAborted();
    const { base, commit } = change;
    const patch = patchOf(attempt);
    const targets = targetsOf(attempt);
    this.#workspace.store.keep(refFor('queued', attempt.target.id), commit);
    this.#journal.emit({ type: 'queued', ids: targets.map(({ id }) => id), base, commit, symptom: worked.symptom });
    attempt.reached('landing');

    let submission: Submission;
    let landed: LandingResult;
    try {
      submission = await submissionOf(this.#judges, this.#destination.branchFor(attempt.target.id), attempt, change);
      landed = await this.#queue.submit(submission);
    } catch (error) {
      if (attempt.signal.aborted) return { outcome: 'interrupted', patch };
      return {
        ...resultOfSetback(
          error instanceof GitError ? new OutageError(`Git failed while landing.\n${indent(error.message)}`) : error,
        ),
        patch,
      };
    }

    const refusals = submission.parts.flatMap((part) => landed.refused.get(part) ?? []);
    logLanding(submission, landed, this.#workspace.fromRoot);
    if ((landed.commit ?? landed.held) && refusals.length === 0)
      rmSync(join(this.#workspace.current.loop.root, patch), { force: true });
    const result = resultOfLanding({ ...submission, attempt }, landed, worked, patch, (id) =>
      this.#journal.state.landed.has(id),
    );
    if (landed.held) return withHeld(result, landed.held, targets.length > 1);
    if (result.retry?.keepsChange) return { ...result, retry: { ...result.retry, commit } };
    return explain && result.patch ? explain(result, refusals[0]?.output ?? '') : result;
  }
}
