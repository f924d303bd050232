import { setMaxListeners } from 'node:events';
import { CommandRunner } from '../spec/commands/runner.ts';
import type { Loop } from '../spec/loop.ts';
import { withCleanUps } from '../sys/defer.ts';
import { ActivityExecutor } from '../work/temporal/activity-executor.ts';
import { queueOf } from '../work/temporal/messages.ts';
import { serve } from '../work/temporal/serve.ts';
import { Server } from '../work/temporal/server.ts';
import { secretsOf } from '../work/workers/needs.ts';
import { loadPlan } from '../work/workers/plan.ts';
import type { BriefRenderer } from '../work/workers/replaceable.ts';
import { type RunFlags, refusePanesRemotely, settingsFor } from './settings.ts';
import { Workplaces } from './workplaces.ts';

/** The flags of `worker`. */
export interface FleetOptions extends Pick<RunFlags, 'worker' | 'agent' | 'writeMode' | 'parallel' | 'taskQueue'> {
  temporal: string;
  /** Abort it to shut the worker down. */
  signal: AbortSignal;
  onLine?(line: string): void;
}

/** Runs the attempts that `run --temporal` hands out, until it is shut down. Once in a process, as Temporal requires. */
export async function serveFleet(loop: Loop, options: FleetOptions, renderBrief: BriefRenderer): Promise<void> {
  const { temporal, taskQueue, signal, onLine: say = () => {}, ...local } = options;
  refusePanesRemotely(loop);
  const settings = settingsFor(loop, local);
  const queue = queueOf(loop, taskQueue);
  const warn = (message: string): void => say(`warning: ${message}`);
  const server = new Server(temporal, loop.root, warn);
  const plan = await loadPlan(loop);
  plan.warnings.forEach(warn);
  setMaxListeners(0, signal);

  await withCleanUps(async (defer) => {
    const runner = new CommandRunner();
    runner.secrets.declare(secretsOf(plan));
    defer(() => runner.close());
    defer(() => server.close());
    const choice = { ...local, warn, renderBrief };
    const workplaces = new Workplaces({ plan, settings, choice, runner, queue, signal });
    await workplaces.requireReady();
    const executor = new ActivityExecutor(plan, runner, (demand) => workplaces.for(demand));
    await server.check();
    await serve({ server, executor, root: loop.root, queue, slots: settings.parallel, signal, say });
  });
}
