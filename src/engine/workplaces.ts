import { mkdirSync, mkdtempSync } from 'node:fs';
import { basename, join } from 'node:path';
import pLimit from 'p-limit';
import type { CommandRunner } from '../spec/commands/runner.ts';
import { isUndecided, withDefaultIsolation } from '../spec/isolation.ts';
import type { Loop } from '../spec/loop.ts';
import { inRepository, isWhole } from '../spec/repositories.ts';
import { LoopError, OutageError, UsageError } from '../sys/errors.ts';
import { Committer } from '../sys/git/commit.ts';
import type { Variables } from '../sys/processes/environment.ts';
import { oneLine } from '../sys/text/phrases.ts';
import { InCheckouts } from '../work/isolation/in-checkouts.ts';
import type { Isolation } from '../work/isolation/isolation.ts';
import { inThrowawayCopy } from '../work/isolation/throwaway.ts';
import { type Demand, Objection, type Workplace } from '../work/temporal/activity-executor.ts';
import { baseFetcher, commitsFor } from '../work/temporal/bases.ts';
import type { RunPlan } from '../work/workers/plan.ts';
import { diagnosingAgent, type WorkerChoice } from '../work/workers/replaceable.ts';
import { openProject, Workspace } from '../workspace/workspace.ts';
import { isolationWithoutLanding } from './choose-isolation.ts';
import { localWorker } from './choose-worker.ts';
import { prepareRepository } from './repositories/clone.ts';
import { type Listed, listRepositories } from './repositories/list.ts';
import type { Settings } from './settings.ts';
import { sharedRemote } from './shared-remote.ts';

interface Dependencies {
  plan: RunPlan;
  settings: Settings;
  choice: WorkerChoice;
  runner: CommandRunner;
  queue: string;
  signal: AbortSignal;
}

/** The loop in one project on this machine, and the login for that project's remote. */
interface Project {
  loop: Loop;
  login?: Variables;
}

/** Where a Temporal worker makes attempts. Each place is opened when it is first needed, from the worker's own spec. */
export class Workplaces {
  readonly #uses: Dependencies;
  /** What an earlier local run has decided in this checkout does not bind a fleet's run. */
  readonly #loop: Loop;
  readonly #opened = new Map<string, Promise<Workplace>>();
  /** Holds its clones and checkouts. */
  readonly #folder: string;
  readonly #oneListing = pLimit(1);
  #listed: Listed[] = [];

  constructor(uses: Dependencies) {
    this.#uses = uses;
    this.#folder = uses.runner.temp.newPath('workplaces-');
    this.#loop = withDefaultIsolation(uses.plan.loop, { readsState: false });
  }

  /** Throws if this machine could not make the attempts that its spec leads it to expect. */
  async requireReady(): Promise<void> {
    const { plan, settings, choice, runner, signal } = this.#uses;
    const { writeMode } = settings;
    if (isWhole(this.#loop)) this.#listed = await listRepositories(this.#loop, runner, { signal });
    if (writeMode === 'diagnostic_only') return;
    if (isWhole(this.#loop)) await localWorker(plan, choice);
    else await this.for({ writeMode, returnsChange: this.#loop.spec.runtime.isolation === 'worktree' });
  }

  for({ writeMode, repository, returnsChange }: Demand): Promise<Workplace> {
    if (writeMode === 'diagnostic_only') {
      const open = async () => this.#diagnosing(await this.#project(this.#loop, repository, { isForLooking: true }));
      return this.#once(`diagnose ${repository}`, open);
    }
    if (this.#uses.settings.writeMode === 'diagnostic_only')
      throw new Objection('may write, since its own write mode is diagnostic_only, and a run cannot widen that.');
    const { spec } = this.#loop;
    const isolation = isUndecided(this.#loop) && returnsChange ? 'worktree' : spec.runtime.isolation;
    if (returnsChange !== (isolation === 'worktree'))
      throw new Objection(`is not for isolation: ${isolation}, which is its own. Name the isolation in the spec.`);
    const loop = { ...this.#loop, spec: { ...spec, runtime: { ...spec.runtime, isolation } } };
    return this.#once(`${isolation} ${repository}`, async () => this.#writing(await this.#project(loop, repository)));
  }

  /** A run only names a repository. Its address and its login are those that this machine's own command prints. */
  async #project(loop: Loop, key: string | undefined, { isForLooking = false } = {}): Promise<Project> {
    if (!isWhole(loop)) return { loop };
    const { runner, signal } = this.#uses;
    const find = (): Listed | undefined => this.#listed.find(({ repository }) => repository.key === key);
    try {
      await this.#oneListing(async () => {
        if (!find()) this.#listed = await listRepositories(loop, runner, { signal });
      });
      const { repository, login } = find() ?? {};
      if (!repository)
        throw new Objection(
          `is for ${oneLine(key ?? 'no repository', 300)}, which its runtime.repositories does not print.`,
        );
      // A run or another worker may be using the clone in this loop's state.
      const root = repository.isClone
        ? join(mkdtempSync(join(this.#parent(), 'clone-')), basename(repository.key))
        : repository.root;
      const placed = inRepository(loop, { ...repository, root });
      await prepareRepository(placed, runner, { signal, login, isForLooking });
      return { loop: placed, login };
    } catch (error) {
      throw error instanceof LoopError && !(error instanceof UsageError) ? new OutageError(error.message) : error;
    }
  }

  #parent(): string {
    mkdirSync(this.#folder, { recursive: true });
    return this.#folder;
  }

  /** What could not be opened is tried again for the next attempt. */
  #once(key: string, open: () => Promise<Workplace>): Promise<Workplace> {
    const opening = this.#opened.get(key) ?? open();
    this.#opened.set(key, opening);
    opening.catch(() => this.#opened.delete(key));
    return opening;
  }

  #diagnosing({ loop }: Project): Workplace {
    const { plan, choice } = this.#uses;
    const [worker, isolation] = [diagnosingAgent({ ...plan, loop }, choice), inThrowawayCopy()];
    return { root: loop.root, work: (attempt) => isolation.work(worker, attempt) };
  }

  async #writing({ loop, login }: Project): Promise<Workplace> {
    const { plan, settings, choice, runner } = this.#uses;
    const worker = await localWorker({ ...plan, loop }, choice);
    const isolation = await (loop.spec.runtime.isolation === 'worktree'
      ? this.#inFetchedCheckouts({ loop, login })
      : isolationWithoutLanding({ current: { loop }, runner, ledgerPath: settings.stateFile, warn: choice.warn }));
    return { root: loop.root, work: (attempt) => isolation.work(worker, attempt) };
  }

  async #inFetchedCheckouts({ loop, login }: Project): Promise<Isolation> {
    const { settings, choice, runner, queue } = this.#uses;
    const opened = await openProject(loop, runner, choice.warn);
    const project = { ...opened, git: opened.git.with({ env: login }) };
    const workspace = await Workspace.open({ loop }, project, {
      ledgerPath: settings.stateFile,
      parent: this.#parent(),
    });
    const checkouts = new InCheckouts(workspace, Committer.unsigned(project.repository));
    const fetch = baseFetcher(workspace, await sharedRemote(project, loop, queue));
    return {
      async work(worker, attempt) {
        await fetch(commitsFor(attempt), attempt.signal);
        return checkouts.work(worker, attempt);
      },
    };
  }
}
