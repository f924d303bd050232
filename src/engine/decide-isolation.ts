import type { Measurer } from '../measure/measurer.ts';
import { type CommandRunner, withRunner } from '../spec/commands/runner.ts';
import {
  assumingCheckouts,
  decisionPath,
  describeIsolation,
  type IsolationDefault,
  isUndecided,
  withDefaultIsolation,
  withIsolation,
} from '../spec/isolation.ts';
import type { Loop } from '../spec/loop.ts';
import type { Journal } from '../state/journal/writer.ts';
import { lookingContext } from '../state/ledger/copy.ts';
import { ledgerPathOf } from '../state/ledger/path.ts';
import type { Target } from '../state/target.ts';
import { pathsNamedBy } from '../state/target-files.ts';
import { publish } from '../sys/files/publish.ts';
import { Git } from '../sys/git/git.ts';
import { oneLine } from '../sys/text/phrases.ts';
import { discoverInProject } from '../workspace/tracked-files.ts';
import type { CurrentPlan } from './current-plan.ts';

/** Thrown by the listing that decides for `worktree`. No worker has started, so the run opens its checkouts and lists again. */
export class NeedsCheckouts extends Error {}

async function decisionFor(targets: Target[], root: string, runner: CommandRunner): Promise<IsolationDefault> {
  const { stdout } = await new Git(runner, { cwd: root }).try('ls-tree', '-r', '-z', '--name-only', 'HEAD');
  const tracked = new Set(stdout.split('\0').filter(Boolean));
  const named = targets.find((target) => pathsNamedBy(target, root).some((path) => tracked.has(path)));
  return named
    ? { isolation: 'worktree', why: `its first targets named tracked files, such as ${oneLine(named.id, 80)}` }
    : { isolation: 'none', why: 'its first targets named no tracked file' };
}

/** The loop with the isolation that a run would decide on now, for a command that keeps no answer. */
export async function withLikelyIsolation(loop: Loop, signal?: AbortSignal): Promise<Loop> {
  if (!isUndecided(loop)) return loop;
  const { root, spec } = loop;
  return withRunner(async (runner) => {
    const context = lookingContext(ledgerPathOf(loop), runner.temp);
    const { targets } = await discoverInProject(runner, spec, { root, context, signal });
    return targets.size === 0
      ? assumingCheckouts(loop)
      : withIsolation(loop, await decisionFor([...targets.values()], root, runner));
  });
}

/** For a loop whose isolation is undecided: the first list with targets decides, and the loop's state keeps the answer. */
export function decidingIsolation(
  measurer: Measurer,
  plan: CurrentPlan,
  runner: CommandRunner,
  journal: Journal,
): Measurer {
  if (!isUndecided(plan.loop)) return measurer;
  return {
    ...measurer,
    async list(context, signal) {
      const listing = await measurer.list(context, signal);
      if (!isUndecided(plan.loop) || listing.targets.size === 0) return listing;
      const decision = await decisionFor([...listing.targets.values()], plan.loop.root, runner);
      publish(decisionPath(plan.loop), `${JSON.stringify(decision)}\n`);
      plan.replace(withDefaultIsolation(plan.loop), plan.settings);
      journal.inform(describeIsolation(decision));
      if (decision.isolation === 'worktree') throw new NeedsCheckouts();
      return listing;
    },
  };
}
