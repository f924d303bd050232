import { realpathSync } from 'node:fs';
import { type CommandRunner, withRunner } from '../spec/commands/runner.ts';
import { roundedCost } from '../state/attempt-result.ts';
import type { Ending } from '../state/journal/events.ts';
import { findUnfinished, openJournal } from '../state/journal/open.ts';
import type { Journal, RunListener } from '../state/journal/writer.ts';
import { Lock } from '../state/lock.ts';
import { Store } from '../state/store.ts';
import { EXIT } from '../sys/errors.ts';
import { count, oneLine } from '../sys/text/phrases.ts';
import { withoutBudget } from '../work/agents/budget.ts';
import { promptWorker } from '../work/workers/prompt-worker.ts';
import type { Worker } from '../work/workers/worker.ts';
import { AttemptJournal } from './attempts/attempt-journal.ts';
import { Controls } from './control/controls.ts';
import { host, journalEnding } from './control/host.ts';
import { recoverAttempts } from './control/recovery.ts';
import { jobFlags } from './settings.ts';

export interface RepeatFlags {
  times: number;
  prompt: string;
  /** One of these two. */
  agent?: string;
  worker?: string;
  model?: string;
  /** What the live controls call it. */
  name?: string;
  timeoutMs?: number;
  cwd?: string;
  signal?: AbortSignal;
}

export interface RepeatOptions extends RepeatFlags {
  onEvent?: RunListener;
}

export interface RepeatReport extends Ending {
  loop: string;
  /** Those that ended without an error. */
  iterations: number;
  attempts: number;
  cost_usd: number;
}

/** An iteration is a round with one attempt. One that ends in an error stays open, and is tried again. */
async function iterate(journal: Journal, controls: Controls, worker: Worker, runner: CommandRunner): Promise<Ending> {
  const { state, store } = journal;
  const attemptJournal = new AttemptJournal(journal, controls);
  for (;;) {
    if (state.round.phase === 'playing' && state.round.outcomes.has('finished')) {
      journal.emit({ type: 'status', id: `#${state.round.number}`, status: 'resolved', by_loop: true });
      journal.emit({ type: 'round_played' });
    }
    const isDone = (): boolean => state.round.phase !== 'playing' && state.roundsLeft === 0;
    const mayProceed = isDone() || (await controls.mayProceed());
    controls.signal.throwIfAborted();
    if (isDone()) return { exit: EXIT.done, reason: `${count(state.counts.resolved, 'iteration')} done.` };
    if (!mayProceed && controls.ending) return controls.ending;

    if (state.round.phase !== 'playing')
      journal.emit({ type: 'round_started', round: state.round.number + 1, targets: 1 });
    const round = state.round.number;
    const id = `#${round}`;
    const number = (state.targets.get(id)?.number ?? 0) + 1;
    const result = await attemptJournal.start({ id, number }, (connection) =>
      worker.work({
        ...connection,
        target: { id, record: { iteration: round } },
        round,
        number,
        writeMode: 'worker_owned_writes',
        stateFile: '/dev/null',
        evidence: '',
        waived: [],
        runner,
        cwd: store.root,
        withAllowance: withoutBudget,
      }),
    );
    if (result.outcome === 'finished' || controls.ending || state.activity === 'stopping') continue;
    const why = oneLine(result.halt?.message ?? result.reason ?? result.symptom ?? result.outcome, 120);
    controls.pause(`${why}. "create-loop resume ${store.name}" tries again; "stop" ends it.`);
  }
}

async function repeatWith(runner: CommandRunner, options: RepeatOptions): Promise<RepeatReport> {
  const { times, prompt, name = 'repeat', signal, onEvent } = options;
  const worker = promptWorker(runner.temp, options);
  worker.requireReady?.();
  const store = new Store(realpathSync(options.cwd ?? '.'), name);
  const lock = await Lock.acquire(store, runner.temp);
  let journal: Journal | undefined;
  try {
    const opening = {
      write_mode: 'worker_owned_writes',
      state_file: '',
      max_rounds: times,
      prompt,
      flags: jobFlags(options),
    } as const;
    const unfinished = await findUnfinished(
      store,
      (earlier) => earlier.prompt === prompt && earlier.max_rounds === times,
    );
    const opened = openJournal(store, opening, unfinished, onEvent);
    journal = opened;
    const controls = new Controls(opened, 'iteration');
    const ending = await host({ lock, journal, controls, signal }, () => {
      runner.temp.keepAfterCrash();
      recoverAttempts(opened, lock, runner.secrets);
      return iterate(opened, controls, worker, runner);
    });
    journalEnding(journal, ending);
    const { counts, attempts, costUsd } = journal.state;
    return { loop: name, ...ending, iterations: counts.resolved, attempts, cost_usd: roundedCost(costUsd) };
  } finally {
    journal?.close();
    lock.release();
  }
}

/** Gives one prompt to fresh conversations, one after another. An error pauses it, and uses up no iteration. */
export function repeatPrompt(options: RepeatOptions): Promise<RepeatReport> {
  return withRunner((runner) => repeatWith(runner, options));
}
