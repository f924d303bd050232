import type { Loop } from '../../spec/loop.ts';
import { roundedCost } from '../../state/attempt-result.ts';
import { EXIT } from '../../sys/errors.ts';
import { sumOf } from '../../sys/sum.ts';
import type { Estimate } from '../pilot/estimate.ts';
import { DEFAULT_COUNT, type PilotOptions, type PilotReport } from '../pilot/pilot.ts';
import { spreadOver } from '../selection.ts';
import { coordinate, endingOf } from './coordinator.ts';
import { combineEndings } from './run.ts';

type Piloted = NonNullable<PilotReport['repositories']>;

/** The estimates of the repositories that were tried, scaled to all. One with no target counts, and one that failed does not. */
function estimateForAll(piloted: Pick<PilotReport, 'exit' | 'estimate'>[], listed: number): Estimate | null {
  const estimates = piloted.flatMap(({ estimate }) => estimate ?? []);
  if (estimates.length === 0) return null;
  const scale = listed / piloted.filter(({ exit, estimate }) => estimate || exit === EXIT.done).length;
  const sum = (key: keyof Estimate): number => sumOf(estimates, (each) => each[key]);
  const scaled = (key: keyof Estimate): number => Math.round(sum(key) * scale);
  return {
    attempts: sum('attempts'),
    targets: scaled('targets'),
    yield: sum('fixed') / sum('targets'),
    fixed: scaled('fixed'),
    ...(sum('findings') > 0 && { findings: scaled('findings'), findings_cleared: scaled('findings_cleared') }),
    duration_ms: scaled('duration_ms'),
    cost_usd: roundedCost(sum('cost_usd') * scale),
  };
}

/** Pilots a spread of the repositories. Where one has nothing to try, another takes its place. */
export async function pilotInRepositories(loop: Loop, given: PilotOptions): Promise<PilotReport> {
  const { count = DEFAULT_COUNT, worker, agent, only } = given;
  const { loop_slug } = loop.spec;
  const pilot = { name: `.pilot-${loop_slug}`, patch: '' };
  const options = { ...given, repo: loop.repository?.source ?? given.repo, pilot };
  const piloted: Piloted = [];
  let estimate: Estimate | null = null;

  const ending = await coordinate(loop, { ...options, writeMode: 'worker_owned_writes' }, async (run, listed) => {
    const order = [...new Set([...spreadOver(listed, count), ...listed])];
    let left = count;
    run.startPass(order);
    for (const [at, each] of order.entries()) {
      if (left <= 0 || !(await run.controls.mayProceed())) break;
      const flags = { worker, agent, only, count: Math.ceil(left / (order.length - at)) };
      const outcome = await run.visit(each, { kind: 'pilot', flags });
      const { name, root } = each.repository;
      const nothing = { targets: [], diff: '', patch: null, cost_usd: 0, estimate: null };
      piloted.push({ name, root, ...nothing, ...endingOf(outcome) });
      left -= outcome.report?.targets.length ?? 0;
    }
    run.controls.signal.throwIfAborted();
    estimate = estimateForAll(piloted, listed.length);
    // A repository that fails is a result of the pilot, and no failure of it.
    const combined = combineEndings(
      piloted.map(({ exit }) => exit),
      run.controls.ending,
    );
    return estimate ? { ...combined, exit: EXIT.done } : combined;
  });
  return {
    loop: loop_slug,
    ...ending,
    targets: piloted.flatMap(({ name, targets }) => targets.map((target) => ({ repository: name, ...target }))),
    diff: piloted.map(({ diff }) => diff).join(''),
    patch: null,
    cost_usd: roundedCost(sumOf(piloted, (each) => each.cost_usd)),
    estimate,
    repositories: piloted,
  };
}
