import { CommandRunner } from '../../spec/commands/runner.ts';
import type { Loop } from '../../spec/loop.ts';
import { inRepository, knownRepositories } from '../../spec/repositories.ts';
import { costing } from '../../state/attempt-result.ts';
import type { Ending, TargetStatus } from '../../state/journal/events.ts';
import { forgetRefusal, recordRefusal } from '../../state/journal/history.ts';
import { findUnfinished, openJournal } from '../../state/journal/open.ts';
import type { Journal } from '../../state/journal/writer.ts';
import { Lock } from '../../state/lock.ts';
import { Store } from '../../state/store.ts';
import { withCleanUps } from '../../sys/defer.ts';
import { EXIT, expectedError, UsageError } from '../../sys/errors.ts';
import { AttemptJournal } from '../attempts/attempt-journal.ts';
import { Controls } from '../control/controls.ts';
import { host, journalEnding, suspendedEarly } from '../control/host.ts';
import { recoverAttempts } from '../control/recovery.ts';
import type { ControlReply, ControlRequest } from '../control/requests.ts';
import { jobFlags, type RunOptions, type Settings, settingsFor } from '../settings.ts';
import { Lender } from './lender.ts';
import { type Listed, listRepositories } from './list.ts';
import type { Outcome, Reports, Steering, Task } from './messages.ts';
import { type Host, startVisit } from './visit.ts';

const FOR_ONE = 'Each repository has a run of its own. Add --repo NAME.';

/** Passes on to the repositories' runs what is said to the whole. */
class Relay extends Controls {
  readonly followers = new Set<(action: Steering) => void>();

  override answer(request: Exclude<ControlRequest, { action: 'replan' }>): ControlReply {
    if ('rounds' in request) return { ok: false, message: FOR_ONE };
    // The other two reach them through the signal of each visit.
    if (request.action !== 'cancel' && request.action !== 'stop_now')
      for (const follower of this.followers) follower(request.action);
    const reply = super.answer(request);
    return {
      ...reply,
      message: reply.message.replace(/1 attempt/, '1 repository').replace('attempts', 'repositories'),
    };
  }
}

export const endingOf = (outcome: Outcome<Ending>): Ending => ('failure' in outcome ? outcome.failure : outcome.report);

const statusAfter = ({ exit }: Ending): TargetStatus =>
  exit === EXIT.done ? 'resolved' : exit >= EXIT.unfinished ? 'waiting' : 'blocked';

/**
 * A run of the loop as a whole. Its journal has the repositories for targets and a visit to one for an attempt, so it is
 * locked, steered, followed and carried on after a crash as any run is.
 */
export class Coordinator {
  readonly loop: Loop;
  readonly settings: Settings;
  readonly journal: Journal;
  readonly controls: Relay;
  readonly lender: Lender;
  readonly runner: CommandRunner;
  readonly #attempts: AttemptJournal;
  readonly #warned = new Set<string>();

  constructor(loop: Loop, settings: Settings, runner: CommandRunner, journal: Journal) {
    this.loop = loop;
    this.settings = settings;
    this.runner = runner;
    this.journal = journal;
    this.controls = new Relay(journal, 'round');
    this.lender = new Lender(loop.spec, settings.parallel, journal, this.controls);
    this.#attempts = new AttemptJournal(journal, this.controls);
  }

  startPass(toVisit: Listed[]): void {
    const { loop, journal } = this;
    const listed = knownRepositories(loop.root, loop.spec.loop_slug).filter(({ isDropped }) => !isDropped);
    this.lender.expect(
      listed.map(({ key }) => key),
      toVisit.map(({ repository }) => repository.key),
    );
    journal.emit({ type: 'listed', ids: toVisit.map(({ repository }) => repository.name) });
    journal.emit({ type: 'round_started', round: journal.state.round.number + 1, targets: toVisit.length });
    journal.show({ type: 'doing', text: 'working' });
  }

  /** Does a task in one repository. However that ends, it is part of the result. */
  async visit<Kind extends 'run' | 'pilot'>(
    listed: Listed,
    task: Task & { kind: Kind },
    onIdle?: () => void,
  ): Promise<Outcome<Reports[Kind]>> {
    const { journal, controls, lender } = this;
    const { key, name: id } = listed.repository;
    let outcome!: Outcome<Reports[Kind]>;
    await this.#attempts.start({ id, number: 1 }, async ({ signal, log, spend }, attempt) => {
      const lend = lender.lenderTo(key, attempt, signal);
      const abortUnless = (error: unknown): unknown => signal.aborted || controls.abort(error);
      const hosting: Host = {
        lend: (lease, hold) => lend(lease, hold).catch(abortUnless),
        onNews: (news) => {
          if (news.type === 'idle') return onIdle?.();
          log(`${news.type === 'warning' ? 'warning: ' : ''}${news.text}\n`);
          // One about the spec or the machine comes from every repository.
          if (news.type === 'line' || this.#warned.has(news.text)) return;
          this.#warned.add(news.text);
          journal.warn(`${id}: ${news.text}`);
        },
      };
      const visit = startVisit<Kind>(this.runner, this.loop, listed, task, hosting);
      const steer = (action: Steering): void => visit.send({ type: 'steer', action });
      const interrupt = (): void => (controls.signal.aborted ? visit.send({ type: 'suspend' }) : steer('stop_now'));
      for (const each of [signal, controls.signal]) each.addEventListener('abort', interrupt);
      controls.followers.add(steer);
      outcome = await visit.outcome;
      controls.followers.delete(steer);
      controls.signal.removeEventListener('abort', interrupt);

      lender.settle(key, 'failure' in outcome && !signal.aborted ? outcome.failure.reason : undefined, signal.aborted);
      // With a budget, every cost has been counted as its allowance came back.
      if (outcome.report?.cost_usd && this.loop.spec.runtime.budget_usd === undefined)
        spend(costing(outcome.report.cost_usd));
      return { outcome: 'finished' };
    });
    const ending = endingOf(outcome);
    const status = statusAfter(ending);
    journal.emit({ type: 'verdict', id, attempt_key: '', outcome: status, reason: ending.reason });
    journal.emit({ type: 'status', id, status, by_loop: status === 'resolved', reason: ending.reason });
    return outcome;
  }
}

/** Lists the repositories, and hosts `body` as the run of the whole. It throws when it refuses to start. */
export function coordinate(
  given: Loop,
  options: RunOptions,
  body: (coordinator: Coordinator, listed: Listed[]) => Promise<Ending>,
): Promise<Ending> {
  if (options.stateFile)
    throw new UsageError(
      'Each repository has a ledger of its own, so --state-file cannot go with runtime.repositories.',
    );
  const loop = inRepository(given);
  const settings = settingsFor(loop, options);
  const { writeMode: write_mode, isPilot, watch } = settings;
  const store = new Store(loop.root, options.pilot?.name ?? loop.spec.loop_slug, { isWhole: true });

  return withCleanUps(async (defer) => {
    const runner = new CommandRunner();
    defer(() => runner.close());
    const lock = await Lock.acquire(store, runner.temp);
    defer(() => lock.release());
    const listed = await listRepositories(loop, runner, options).catch((error: unknown) => {
      const refusal = expectedError(error);
      if (refusal && refusal.exitCode !== EXIT.usage)
        recordRefusal(store, { exit: refusal.exitCode, reason: refusal.message });
      if (refusal || !options.signal?.aborted) throw error;
      throw suspendedEarly(error);
    });
    forgetRefusal(store);

    const mayCarryOn = write_mode === 'worker_owned_writes' && !isPilot;
    const unfinished = await findUnfinished(store, (earlier) => mayCarryOn && earlier.write_mode === write_mode);
    const opening = { write_mode, state_file: '', max_rounds: watch ? null : 1, flags: jobFlags(options) };
    const marks = { answers: loop.answers, is_whole: true, is_pilot: isPilot || undefined };
    const journal = openJournal(store, { ...opening, ...marks }, unfinished, options.onEvent);
    defer(() => journal.close());
    recoverAttempts(journal, lock, runner.secrets);

    const coordinator = new Coordinator(loop, settings, runner, journal);
    const { controls } = coordinator;
    const maxDuration = (): number | undefined => loop.spec.runtime.max_duration;
    const onReplan = async (): Promise<ControlReply> => ({ ok: false, message: FOR_ONE });
    const ending = await host({ lock, journal, controls, signal: options.signal, maxDuration, onReplan }, () =>
      body(coordinator, listed),
    );
    journalEnding(journal, ending);
    return ending;
  });
}
