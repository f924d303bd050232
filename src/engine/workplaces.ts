import type { CommandRunner } from '../spec/commands/runner.ts';
import { isUndecided, withDefaultIsolation } from '../spec/isolation.ts';
import type { Loop } from '../spec/loop.ts';
import { Committer } from '../sys/git/commit.ts';
import { InCheckouts } from '../work/isolation/in-checkouts.ts';
import type { Isolation } from '../work/isolation/isolation.ts';
import { inThrowawayCopy } from '../work/isolation/throwaway.ts';
import { type Demand, Objection, type Workplace } from '../work/temporal/activity-executor.ts';
import { baseFetcher, commitsFor } from '../work/temporal/bases.ts';
import type { RunPlan } from '../work/workers/plan.ts';
import { diagnosingAgent, type WorkerChoice } from '../work/workers/replaceable.ts';
import { openProject, Workspace } from '../workspace/workspace.ts';
import { isolationWithoutLanding, sharedRemote } from './choose-isolation.ts';
import { localWorker } from './choose-worker.ts';
import type { Settings } from './settings.ts';

interface Dependencies {
  plan: RunPlan;
  settings: Settings;
  choice: WorkerChoice;
  runner: CommandRunner;
  queue: string;
}

/** Where a Temporal worker makes attempts. Each place is opened when it is first needed, from the worker's own spec. */
export class Workplaces {
  readonly #uses: Dependencies;
  /** What an earlier local run has decided in this checkout does not bind a fleet's run. */
  readonly #loop: Loop;
  readonly #opened = new Map<string, Promise<Workplace>>();

  constructor(uses: Dependencies) {
    this.#uses = uses;
    this.#loop = withDefaultIsolation(uses.plan.loop, { readsState: false });
  }

  /** Throws if this machine could not make the attempts that its spec leads it to expect. */
  async requireReady(): Promise<void> {
    const { writeMode } = this.#uses.settings;
    if (writeMode === 'worker_owned_writes')
      await this.for({ writeMode, returnsChange: this.#loop.spec.runtime.isolation === 'worktree' });
  }

  for({ writeMode, returnsChange }: Demand): Promise<Workplace> {
    if (writeMode === 'diagnostic_only') return this.#once('diagnose', async () => this.#diagnosing(this.#loop));
    if (this.#uses.settings.writeMode === 'diagnostic_only')
      throw new Objection('may write, since its own write mode is diagnostic_only, and a run cannot widen that.');
    const { spec } = this.#loop;
    const isolation = isUndecided(this.#loop) && returnsChange ? 'worktree' : spec.runtime.isolation;
    if (returnsChange !== (isolation === 'worktree'))
      throw new Objection(`is not for isolation: ${isolation}, which is its own. Name the isolation in the spec.`);
    const loop = { ...this.#loop, spec: { ...spec, runtime: { ...spec.runtime, isolation } } };
    return this.#once(isolation, () => this.#writing(loop));
  }

  /** What could not be opened is tried again for the next attempt. */
  #once(key: string, open: () => Promise<Workplace>): Promise<Workplace> {
    const opening = this.#opened.get(key) ?? open();
    this.#opened.set(key, opening);
    opening.catch(() => this.#opened.delete(key));
    return opening;
  }

  #diagnosing(loop: Loop): Workplace {
    const { plan, choice } = this.#uses;
    const [worker, isolation] = [diagnosingAgent({ ...plan, loop }, choice), inThrowawayCopy()];
    return { root: loop.root, work: (attempt) => isolation.work(worker, attempt) };
  }

  async #writing(loop: Loop): Promise<Workplace> {
    const { plan, settings, choice, runner } = this.#uses;
    const worker = await localWorker({ ...plan, loop }, choice);
    const isolation = await (loop.spec.runtime.isolation === 'worktree'
      ? this.#inFetchedCheckouts(loop)
      : isolationWithoutLanding({ current: { loop }, runner, ledgerPath: settings.stateFile, warn: choice.warn }));
    return { root: loop.root, work: (attempt) => isolation.work(worker, attempt) };
  }

  async #inFetchedCheckouts(loop: Loop): Promise<Isolation> {
    const { settings, choice, runner, queue } = this.#uses;
    const project = await openProject(loop, runner, choice.warn);
    const { remote } = await sharedRemote(project.git, project.repository);
    const workspace = await Workspace.open({ loop }, project, { ledgerPath: settings.stateFile });
    const checkouts = new InCheckouts(workspace, Committer.unsigned(project.repository));
    const fetch = baseFetcher(workspace, { remote, queue });
    return {
      async work(worker, attempt) {
        await fetch(commitsFor(attempt), attempt.signal);
        return checkouts.work(worker, attempt);
      },
    };
  }
}
