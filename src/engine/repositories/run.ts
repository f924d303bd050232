import pLimit from 'p-limit';
import type { Loop } from '../../spec/loop.ts';
import { homeOf } from '../../spec/repositories.ts';
import { roundedCost } from '../../state/attempt-result.ts';
import type { Ending } from '../../state/journal/events.ts';
import { acquire } from '../../sys/acquire.ts';
import { EXIT, expectedError } from '../../sys/errors.ts';
import { sumOf } from '../../sys/sum.ts';
import { count } from '../../sys/text/phrases.ts';
import { inParallel } from '../control/in-parallel.ts';
import { pauseAfter } from '../rounds/next.ts';
import { keepUpWhileWatching } from '../rounds/watching.ts';
import type { RepositoryResult, RunReport, TargetReport } from '../run-report.ts';
import { type RunFlags, type RunOptions, settingsFor } from '../settings.ts';
import { type Coordinator, coordinate, endingOf } from './coordinator.ts';
import { type Listed, listRepositories } from './list.ts';
import type { Outcome } from './messages.ts';
import { maxProcesses } from './visit.ts';

/** What a run did in one repository, over all its visits. */
interface Tally extends RepositoryResult {
  targets: Map<string, TargetReport>;
}

function addUp(name: string, earlier: Tally | undefined, outcome: Outcome<RunReport>): Tally {
  const { exit, reason } = endingOf(outcome);
  const { report } = outcome;
  const targets = earlier?.targets ?? new Map<string, TargetReport>();
  for (const target of report?.targets ?? []) {
    const attempts = target.attempts + (targets.get(target.id)?.attempts ?? 0);
    targets.set(target.id, { repository: name, ...target, attempts });
  }
  const total = (key: 'rounds' | 'attempts' | 'cost_usd'): number => (earlier?.[key] ?? 0) + (report?.[key] ?? 0);
  const amounts = { rounds: total('rounds'), attempts: total('attempts'), cost_usd: total('cost_usd') };
  return { name, exit, reason, ...amounts, numbers: report?.numbers, warnings: report?.warnings, targets };
}

/** How the whole ends: as the repository that ended worst. One without an exit code was not reached. */
export function combineEndings(exits: (number | undefined)[], imposed?: Ending, once = false): Ending {
  const having = (...codes: (number | undefined)[]): number => exits.filter((exit) => codes.includes(exit)).length;
  const [done, failed, needy] = [having(EXIT.done), having(EXIT.failed, EXIT.usage), having(EXIT.needsPerson)];
  const unfinished = exits.length - done - failed - needy - having(undefined);
  const parts = [
    done > 0 && `${done} done${once ? ' or waiting' : ''}`,
    unfinished > 0 && `${unfinished} unfinished`,
    needy > 0 && count(needy, 'needs a person', 'need a person'),
    failed > 0 && `${failed} failed`,
    having(undefined) > 0 && `${having(undefined)} not reached`,
  ].filter(Boolean);
  const counts = `Of ${count(exits.length, 'repository', 'repositories')}: ${parts.join(', ')}.`;
  if (done === exits.length) return { exit: EXIT.done, reason: counts };
  const ifFailed = having(EXIT.usage) === exits.length ? EXIT.usage : EXIT.failed;
  const exit = failed > 0 ? ifFailed : needy > 0 ? EXIT.needsPerson : EXIT.unfinished;
  return { exit, reason: imposed ? `${imposed.reason} ${counts}` : counts };
}

/** Runs the loop in each repository, and again in those that found no room for a pull request, once there is some. */
async function playPass(
  run: Coordinator,
  listed: Listed[],
  flags: RunFlags,
  tallies: Map<string, Tally>,
): Promise<void> {
  const { controls, lender, settings } = run;
  const { limit, parallel } = settings;
  const attempted = (tally?: Tally): number =>
    sumOf([...(tally?.targets.values() ?? [])], (each) => Math.sign(each.attempts));
  const limitLeft = (): number | undefined => limit && limit - sumOf([...tallies.values()], attempted);
  // A repository that only waits lets the next one start.
  const busy = pLimit(parallel);
  // What is left of a limit is known only between two of them.
  const processes = limit === undefined ? maxProcesses(run.loop) : 1;

  async function visit(each: Listed, isAgain: boolean): Promise<void> {
    const { key, name } = each.repository;
    const release = await acquire(busy);
    try {
      if (!(await controls.mayProceed()) || (isAgain && !lender.hasRoom)) return;
      lender.crowdedOut.delete(key);
      const outcome = await run.visit(each, { kind: 'run', flags: { ...flags, limit: limitLeft() } }, release);
      tallies.set(key, addUp(name, tallies.get(key), outcome));
      if ((limitLeft() ?? 1) <= 0) controls.end({ exit: EXIT.unfinished, reason: 'It reached its limit.' });
    } finally {
      release();
    }
  }

  run.startPass(listed);
  await inParallel(controls, processes, listed, (each) => visit(each, false));
  while (lender.crowdedOut.size > 0 && lender.hasRoom && (await controls.mayProceed())) {
    const crowdedOut = listed.filter(({ repository }) => lender.crowdedOut.has(repository.key));
    await inParallel(controls, processes, crowdedOut, (each) => visit(each, true));
  }
  run.journal.emit({ type: 'round_played' });
}

/** A missing SDK or server would otherwise fail every repository in turn. */
async function requireTemporal(address: string, loop: Loop): Promise<void> {
  const { Server } = await import('../../work/temporal/server.ts');
  const server = new Server(address, homeOf(loop), () => {});
  await server.check();
  await server.close();
}

/** Runs a loop that has `runtime.repositories` to its end, in all of them or in the one that it is narrowed to. */
export async function runInRepositories(loop: Loop, given: RunOptions): Promise<RunReport> {
  const options = { ...given, repo: loop.repository?.source ?? given.repo };
  const { signal: _, onEvent: __, repo, watch, ...flags } = options;
  const { runtime, loop_slug } = loop.spec;
  const tallies = new Map<string, Tally>();
  const total = (key: 'attempts' | 'cost_usd'): number => sumOf([...tallies.values()], (each) => each[key]);

  if (flags.temporal !== undefined) await requireTemporal(flags.temporal, loop);
  const ending = await coordinate(loop, options, async (run, first) => {
    const { controls, journal } = run;
    let listed = first;
    for (let quietPasses = 0; ; ) {
      const before = total('attempts');
      await playPass(run, listed, flags, tallies);
      if (!watch) break;
      quietPasses = total('attempts') > before ? 1 : quietPasses + 1;
      keepUpWhileWatching(journal, false);
      await controls.sleep(runtime.interval || pauseAfter(quietPasses, runtime), 'next pass over the repositories');
      if (!(await controls.mayProceed())) break;
      listed = await listRepositories(run.loop, run.runner, { signal: controls.signal, repo }).catch((error) => {
        if (!expectedError(error)) throw error;
        journal.warn(error.message);
        return listed;
      });
    }
    if (journal.state.activity === 'stopping') await controls.mayProceed();
    controls.signal.throwIfAborted();
    const exits = listed.map(({ repository }) => tallies.get(repository.key)?.exit);
    return combineEndings(exits, controls.ending, flags.once);
  });

  const all = [...tallies.values()].sort((a, b) => a.name.localeCompare(b.name));
  return {
    loop: loop_slug,
    write_mode: settingsFor(loop, options).writeMode,
    ...ending,
    rounds: Math.max(0, ...all.map(({ rounds }) => rounds)),
    attempts: total('attempts'),
    cost_usd: roundedCost(total('cost_usd')),
    repositories: all.map(({ targets: _, ...result }) => result),
    targets: all.flatMap(({ targets }) => [...targets.values()]),
  };
}
