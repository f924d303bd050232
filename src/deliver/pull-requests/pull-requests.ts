import type { CommandContext } from '../../spec/commands/context.ts';
import { landOf } from '../../spec/land.ts';
import type { Journal } from '../../state/journal/writer.ts';
import type { Target } from '../../state/target.ts';
import { EXIT, LoopError } from '../../sys/errors.ts';
import type { Revision } from '../../sys/git/repository.ts';
import type { Lander } from '../carry-over.ts';
import type { Delivery, DeliveryState } from '../delivery.ts';
import { type Branch, type Destination, type Judged, MAIN, type Repair } from '../destination.ts';
import { TRAILER } from '../messages/trailers.ts';
import { GitHub } from './github.ts';
import { labellingAt } from './labels.ts';
import { PullRequestPlan } from './plan.ts';
import { publishPullBranch } from './publish.ts';
import { isUnsent, listingsOf, type PullBranch } from './pull-branch.ts';
import { listOwnPulls } from './pulls.ts';
import { filesOf, recoverPullBranch } from './recover.ts';
import { Remote, type Upstream } from './remote.ts';

/** What the last look at GitHub found. */
interface Known {
  base: Revision & { name: string };
  plan: PullRequestPlan;
  context: CommandContext;
}

function repairOf({ stage, fork, files, feedback, pull, listings }: PullBranch): Repair | undefined {
  if (stage !== 'repair') return undefined;
  const targets = pull?.record.targets.flatMap((id) => listings?.before.targets.get(id) ?? []) ?? [];
  const task =
    '## This attempt\n\nThe change for this target is already made here, and is in a pull request. Keep it, and answer what follows.\n';
  return { base: fork, files, targets, feedback: [task, ...feedback.map(({ text }) => text)].join('\n') };
}

/** `land.to: pull_requests`: each group of targets has a branch on the base, and verdicts come from the base. */
export class PullRequests implements Destination, Delivery {
  readonly isApart = true;
  readonly delivery = this;
  readonly #lander: Lander;
  readonly #journal: Journal;
  readonly #upstream: Upstream;
  readonly #github: GitHub;
  readonly #remote: Remote;
  #last?: Known;
  #isCurrent = false;

  constructor(lander: Lander, journal: Journal, upstream: Upstream) {
    const { runner, repository, template, current } = lander.judge.workspace;
    const { spec } = current.loop;
    this.#lander = lander;
    this.#journal = journal;
    this.#upstream = upstream;
    this.#github = new GitHub(runner, repository.top, upstream.url, (text) => journal.inform(text));
    const names = { slug: spec.loop_slug, prefix: landOf(spec).branch, lfsStorage: template.lfsStorage };
    this.#remote = new Remote(template.project, upstream, names);
  }

  get #known(): Known {
    if (!this.#last) throw new LoopError('The base is not known, since GitHub has not answered.', EXIT.needsPerson);
    return this.#last;
  }

  async tip(): Promise<Revision> {
    return this.#known.base;
  }

  /** Rebuilds all that it knows from GitHub and git, so that a lost ledger or a crash loses nothing. */
  async sync(context: CommandContext, signal: AbortSignal): Promise<void> {
    if (this.#isCurrent) return;
    const { workspace, listings } = this.#lander.judge;
    const { spec } = workspace.current.loop;
    const { branch: prefix, max_files: maxFiles, max_open: maxOpen } = landOf(spec);
    this.#journal.show({ type: 'doing', text: 'reading its pull requests' });
    const baseName = this.#last?.base.name ?? (await this.#findBase(signal));
    // In this order, a pull request that is seen as merged is in the base.
    const pulls = await listOwnPulls(this.#github, prefix, spec.loop_slug, signal);
    const base = { ...(await this.#remote.fetch(baseName, signal)), name: baseName };
    await listings.at(MAIN, base, context, signal);
    const [pushed, unsent] = [await this.#remote.heads('pushed', signal), await this.#remote.heads('unsent', signal)];
    const taken = new Set([...pulls.map(({ name }) => name), ...pushed.keys(), ...unsent.keys()]);

    const around = {
      lander: this.#lander,
      github: this.#github,
      base,
      branchOf: (name: string) => this.#branchNamed(name),
      warn: (text: string) => this.#journal.caveat(text),
      context,
      signal,
    };
    const pullBranches: PullBranch[] = [];
    for (const name of taken) {
      const pull = pulls.findLast((each) => each.name === name);
      const found = { name, pull, pushed: pushed.get(name), unsent: unsent.get(name) };
      const pullBranch = pull && pull.state !== 'open' ? undefined : await recoverPullBranch(found, around);
      if (pullBranch) pullBranches.push(pullBranch);
      if (pullBranch && isUnsent(pullBranch)) await this.#remote.keepUnsent(name, pullBranch.head.commit);
      else if (found.unsent) await this.#remote.dropUnsent(name);
    }
    const rules = { ...(await labellingAt(workspace, base.commit, signal)), maxFiles, maxOpen, taken };
    this.#last = { base, context, plan: new PullRequestPlan(pulls, pullBranches, rules) };
    this.#isCurrent = true;
  }

  plan(candidates: Target[]): void {
    this.#known.plan.plan(candidates);
  }

  stateOf(id: string): DeliveryState {
    return this.#known.plan.stateOf(id);
  }

  groupOf(id: string): string | undefined {
    return this.#known.plan.groupOf(id)?.name;
  }

  current(id: string): Target | undefined {
    const pullBranch = this.#known.plan.pullBranchOf(id);
    const onBase = this.#lander.judge.listings.latest(MAIN)?.listing;
    const listing = pullBranch?.stage === 'repair' ? pullBranch.listings?.before : pullBranch?.listings?.after;
    return (listing ?? onBase)?.targets.get(id);
  }

  branchFor(id: string): Branch {
    const pullBranch = this.#known.plan.pullBranchOf(id);
    return {
      ...this.#branchNamed(this.groupOf(id) as string),
      repair: pullBranch && repairOf(pullBranch),
      trailers: pullBranch?.feedback.map(({ cause }) => [TRAILER.repairs, cause]),
    };
  }

  async publish(signal: AbortSignal): Promise<boolean> {
    const { plan, base, context } = this.#known;
    const publisher = {
      lander: this.#lander,
      github: this.#github,
      remote: this.#remote,
      base: base.name,
      context,
      signal,
    };
    // After an outage it is not known which requests took effect.
    this.#isCurrent = false;
    const unsent = [...plan.pullBranches.values()].filter(isUnsent);
    for (const pullBranch of unsent) {
      this.#journal.show({ type: 'doing', text: `pushing ${this.#remote.branchOf(pullBranch.name)}` });
      const done = await publishPullBranch(pullBranch, plan.labelOf(pullBranch), publisher);
      await this.#remote.dropUnsent(pullBranch.name);
      if (done) this.#journal.inform(done);
    }
    return unsent.length > 0;
  }

  /** Also makes sure that the login can push, before a worker is paid. */
  async #findBase(signal: AbortSignal): Promise<string> {
    type Reply = { full_name: string; default_branch: string; permissions?: { push: boolean; pull: boolean } };
    const { full_name, default_branch, permissions } = await this.#github.get<Reply>('', signal);
    // A workflow's token is shown with no permission at all, whatever it may do.
    if (permissions?.pull && !permissions.push)
      throw new LoopError(
        `This login cannot push to ${full_name}.\n  Use one that can, or set runtime.land.to to branch.`,
        EXIT.usage,
      );
    await this.#remote.requireFreePrefix(signal);
    return this.#upstream.base ?? default_branch;
  }

  #branchNamed(name: string): Branch {
    const pullBranch = (): PullBranch | undefined => this.#known.plan.pullBranches.get(name);
    return {
      name,
      isLoopsOwn: true,
      tip: async () => pullBranch()?.head ?? this.#known.base,
      accept: async (_, head, signal) => {
        await this.#add(name, pullBranch(), head, signal);
        return { outcome: 'done' };
      },
    };
  }

  async #add(
    name: string,
    old: PullBranch | undefined,
    { listing, ...head }: Judged,
    signal: AbortSignal,
  ): Promise<void> {
    const { workspace, listings } = this.#lander.judge;
    const { base, plan, context } = this.#known;
    await workspace.copyToProject(head.commit, signal);
    await this.#remote.keepUnsent(name, head.commit);
    const { fork = base, feedback = [], answered = [] } = old ?? {};
    const before = old?.listings?.before ?? (await listings.at(MAIN, base, context, signal));
    plan.pullBranches.set(name, {
      ...old,
      name,
      fork,
      head,
      stage: old?.stage === 'repair' ? 'done' : 'new',
      feedback: [],
      answered: [...answered, ...feedback.map(({ cause }) => cause)],
      listings: listingsOf(before, listing ?? (await listings.at(name, head, context, signal))),
      files: await filesOf(this.#lander, fork, head, signal),
    });
  }
}
