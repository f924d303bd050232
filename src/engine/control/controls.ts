import { setMaxListeners } from 'node:events';
import type { Halt } from '../../state/attempt-result.ts';
import type { Ending, RunActivity } from '../../state/journal/events.ts';
import type { Journal } from '../../state/journal/writer.ts';
import { EXIT, LoopError } from '../../sys/errors.ts';
import { count } from '../../sys/text/phrases.ts';
import type { ControlReply, ControlRequest } from './requests.ts';

const STOPPED: Ending = { exit: EXIT.unfinished, reason: 'It was told to stop.' };

/** What a run's signals abort with when it is ended on purpose. */
export class Interruption extends Error {
  readonly ending: Ending;

  constructor(ending: Ending) {
    super(ending.reason);
    this.ending = ending;
  }
}

/** What one attempt's signal aborts with when a person cancels it. */
export class Cancellation extends Error {
  constructor() {
    super('It was cancelled by a person.');
  }
}

/** Everything that can hold a run back or end it from outside its rounds. */
export class Controls {
  /** Set once the run is bound to end. Nothing cancels it. */
  ending?: Ending;
  readonly #journal: Journal;
  readonly #unit: string;
  readonly #attempts = new AbortController();
  readonly #everything = new AbortController();
  readonly #underWay = new Map<number, AbortController>();
  readonly #sleepers = new Set<() => void>();
  #holding = new AbortController();

  /** `unit` is what the budget counts. */
  constructor(journal: Journal, unit: string) {
    this.#journal = journal;
    this.#unit = unit;
    setMaxListeners(0, this.#attempts.signal, this.#everything.signal, this.#holding.signal);
  }

  /** Aborts the attempts under way, and leaves the last discovery to run. */
  get attemptSignal(): AbortSignal {
    return this.#attempts.signal;
  }

  get signal(): AbortSignal {
    return this.#everything.signal;
  }

  /** Runs one attempt under a signal of its own, which a `cancel` request aborts too. */
  async cancellable<Result>(attempt: number, work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    const own = new AbortController();
    const follow = (): void => own.abort(this.attemptSignal.reason);
    setMaxListeners(0, own.signal);
    // Not AbortSignal.any, whose sources keep every signal made from them on Node 20.
    if (this.attemptSignal.aborted) follow();
    this.attemptSignal.addEventListener('abort', follow);
    this.#underWay.set(attempt, own);
    try {
      return await work(own.signal);
    } finally {
      this.#underWay.delete(attempt);
      this.attemptSignal.removeEventListener('abort', follow);
    }
  }

  /** No more attempts start. With `now`, those under way are interrupted. */
  end(ending: Ending, { now = false } = {}): void {
    // A reason that needs a person outranks a limit that was reached first.
    if (!this.ending || (this.ending.exit === EXIT.unfinished && ending.exit !== EXIT.unfinished)) this.ending = ending;
    if (now) this.#attempts.abort(new Interruption(ending));
    this.wake();
  }

  /** Ends the run for a reason that an attempt has found. */
  halt({ exit, message, skipFinalDiscovery, letActiveFinish }: Halt): void {
    if (skipFinalDiscovery) throw new LoopError(message, exit);
    this.end({ exit, reason: message }, { now: !letActiveFinish });
  }

  /** Ends every command at once. The run then fails with `cause`. */
  abort(cause: unknown): void {
    this.#everything.abort(cause);
    this.#attempts.abort(cause);
    this.end(STOPPED);
  }

  pause(why?: string): void {
    this.#become('paused', why);
  }

  /** Waits out a pause, then says whether more work may start. A stop can be cancelled while attempts are under way. */
  async mayProceed(): Promise<boolean> {
    while (!this.#hasEnded() && this.#journal.state.activity !== 'running') await this.#nap(1000);
    return !this.ending;
  }

  /** For an attempt that is yet to be given to its worker: waits out a pause. The signal aborts once nothing more may start. */
  async mayStart(attempt: AbortSignal): Promise<AbortSignal> {
    while (!this.ending && !attempt.aborted && this.#journal.state.activity === 'paused') await this.#nap(1000);
    return this.#holding.signal;
  }

  /** Goes by the clock, so a laptop that slept through the wait does not wait again. An ending cuts it short. */
  async sleep(ms: number, doing: string): Promise<void> {
    const until = Date.now() + ms;
    if (ms > 0) this.#journal.show({ type: 'doing', text: doing, until, ms });
    while (!this.#hasEnded() && Date.now() < until) await this.#nap(Math.min(1000, until - Date.now()));
  }

  wake(): void {
    if (this.ending || this.#journal.state.activity !== 'running') this.#holding.abort();
    else if (this.#holding.signal.aborted) {
      this.#holding = new AbortController();
      setMaxListeners(0, this.#holding.signal);
    }
    for (const wake of this.#sleepers) wake();
  }

  answer(request: Exclude<ControlRequest, { action: 'replan' }>): ControlReply {
    const { state } = this.#journal;
    const underWay = `${count(state.active.size, 'attempt')} under way`;
    if (request.action === 'stop_now') {
      this.#become('stopping');
      if (state.round.phase === 'playing' && !this.attemptSignal.aborted) this.end(STOPPED, { now: true });
      else this.abort(new Interruption(STOPPED));
      return { ok: true, message: `Stopping now: ${underWay} will be interrupted, and not counted.` };
    }
    if (request.action === 'cancel') return this.#cancel(request.run, request.attempt);
    if (this.ending)
      return { ok: request.action === 'stop', message: `The run is already ending. ${this.ending.reason}` };
    switch (request.action) {
      case 'pause':
        if (state.activity === 'stopping') return { ok: false, message: 'The run is stopping. Resume it first.' };
        this.pause();
        return { ok: true, message: `Paused. Nothing new starts; ${underWay} may finish.` };
      case 'resume':
        this.#become('running');
        return { ok: true, message: 'Running.' };
      case 'stop':
        this.#become('stopping');
        return { ok: true, message: `Stopping after ${underWay}.` };
      case 'set_budget':
      case 'shift_budget':
        return this.#changeBudget(request.rounds, request.action === 'shift_budget');
    }
  }

  #cancel(run: string, attempt: number): ControlReply {
    const own = run === this.#journal.id ? this.#underWay.get(attempt) : undefined;
    const started = this.#journal.state.active.get(attempt);
    if (!own || !started) return { ok: false, message: 'That attempt has ended.' };
    if (this.#journal.state.opening?.takeover) return { ok: false, message: 'A person has taken it over.' };
    // The queue judges several changes at once, under the signal of the first.
    if (started.step === 'landing')
      return { ok: false, message: 'Its change is at the gates, where it cannot be cancelled alone.' };
    this.#journal.inform(`${started.id}: cancelled by a person`);
    own.abort(new Cancellation());
    return { ok: true, message: 'Cancelled, and not counted as a failure.' };
  }

  #changeBudget(rounds: number, isShift: boolean): ControlReply {
    const { roundsLeft, activity } = this.#journal.state;
    if (isShift && roundsLeft === null) {
      return { ok: false, message: 'The run is unbounded, so there is no budget to shift. Set one, such as 5.' };
    }
    const left = Math.max(0, isShift ? (roundsLeft ?? 0) + rounds : rounds);
    this.#journal.emit({ type: 'budget', rounds_left: left });
    if (activity === 'stopping') this.#become('running');
    return { ok: true, message: `${count(left, this.#unit)} left after this one.` };
  }

  #hasEnded(): boolean {
    const { activity, active } = this.#journal.state;
    if (activity === 'stopping' && active.size === 0) this.ending ??= STOPPED;
    return this.ending !== undefined;
  }

  #become(activity: RunActivity, why?: string): void {
    if (activity !== this.#journal.state.activity) this.#journal.emit({ type: 'control', activity, why });
    this.wake();
  }

  #nap(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.#sleepers.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, ms);
      this.#sleepers.add(wake);
    });
  }
}
