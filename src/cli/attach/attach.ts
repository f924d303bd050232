import { setTimeout as sleep } from 'node:timers/promises';
import { commandLine } from '../../report/command-line.ts';
import { findStore } from '../../state/find-store.ts';
import { liveRun } from '../../state/lock-file.ts';
import type { Store } from '../../state/store.ts';
import { EXIT, UsageError } from '../../sys/errors.ts';
import { interruptibly } from '../interruption.ts';
import { isInteractive, textPrinter } from '../output.ts';
import { Actions } from './actions.ts';
import { FollowedRun } from './followed-run.ts';
import { Panel } from './panel.ts';
import { showFullScreen } from './terminal.ts';

const POLL_MS = 250;

function newestRun(store: Store): string | undefined {
  return liveRun(store)?.status.run ?? store.runs().at(-1);
}

/** Keeps the panel up to date until `signal` aborts. A run that starts meanwhile takes the place of `first`. */
async function follow(name: string | undefined, first: FollowedRun, panel: Panel, signal: AbortSignal): Promise<never> {
  const { store } = first;
  for (let run = first; ; await sleep(POLL_MS, undefined, { signal })) {
    const newest = newestRun(store) ?? run.id;
    if (newest !== run.id) run = new FollowedRun(store, newest);
    if (await run.catchUp(liveRun(store), signal)) panel.update(run, new Actions(name, run));
    panel.onChange();
  }
}

async function show(panel: Panel, signal: AbortSignal): Promise<void> {
  for (let errand = await showFullScreen(panel, signal); errand; errand = await showFullScreen(panel, signal))
    await errand(signal);
}

export default async function attach(name: string | undefined, flags: { repo?: string }): Promise<number> {
  const store = await findStore(name, flags);
  const loop = [name ?? store.name];
  const newest = newestRun(store);
  if (!newest) throw new UsageError(`${store.name} has not run yet. Start it with "${commandLine('run', loop)}".`);
  if (!isInteractive() || process.env.TERM === 'dumb')
    throw new UsageError(`attach needs a terminal. Without one, use "${commandLine('logs', loop)} --follow".`);

  const run = new FollowedRun(store, newest);
  const panel = new Panel(run, new Actions(name, run), textPrinter().paint);
  await interruptibly(async (interruption) => {
    const over = new AbortController();
    const signal = AbortSignal.any([interruption, over.signal]);
    follow(name, run, panel, signal).catch((error: unknown) => over.abort(error));
    try {
      await show(panel, signal);
    } catch (error) {
      throw signal.aborted ? signal.reason : error;
    } finally {
      over.abort();
    }
  });
  if (liveRun(store)) textPrinter().line(`${store.name} is still running.`);
  return EXIT.done;
}
