import type { Target } from '../../state/target.ts';
import type { DeliveryState } from '../delivery.ts';
import type { Grant } from '../room.ts';
import { type Group, type GroupingRules, groupTargets } from './grouping.ts';
import { helpedOn, isUnsent, type PullBranch, repairsOf } from './pull-branch.ts';
import type { Pull } from './pulls.ts';
import { digestOf, digestsIn } from './record.ts';

/** Which target is in which pull request, and which is to go into which. It does no input or output. */
export class PullRequestPlan {
  readonly pullBranches: Map<string, PullBranch>;
  /** How many groups are still to get a pull request. */
  unopened = 0;
  readonly #rules: GroupingRules;
  readonly #newestPull = new Map<string, Pull>();
  #groups = new Map<string, Group>();
  #obstacles = new Map<string, string>();

  /** `pulls` are oldest first. */
  constructor(pulls: Pull[], pullBranches: PullBranch[], rules: GroupingRules) {
    this.pullBranches = new Map(pullBranches.map((pullBranch) => [pullBranch.name, pullBranch]));
    this.#rules = rules;
    // An older one that has been reopened counts before any that has ended.
    const open = pullBranches.flatMap(({ pull }) => pull ?? []);
    const counts = ({ state, record }: Pull): boolean =>
      record.reverts ? state !== 'closed' : state !== 'open' && !record.withdrawn;
    for (const pull of [...pulls.filter(counts), ...open])
      for (const id of pull.record.targets) this.#newestPull.set(id, pull);
    this.plan([]);
  }

  /** With a `grant`, it forms only as many groups without a pull request as that allows. */
  plan(candidates: Target[], grant?: Grant): void {
    const existing = [...this.pullBranches.values()].map((pullBranch) => this.#groupFor(pullBranch));
    const open = existing.filter(({ openAs }) => openAs).length;
    const room = grant && { maxOpen: open + grant.granted, obstacle: grant.obstacle };
    const { groups, obstacles } = groupTargets(existing, candidates, { ...this.#rules, ...room });
    this.unopened = groups.length - open;
    this.#groups = new Map(groups.flatMap((group) => [...group.ids].map((id) => [id, group] as const)));
    this.#obstacles = obstacles;
  }

  groupOf(id: string): Group | undefined {
    return this.#groups.get(id);
  }

  pullBranchOf(id: string): PullBranch | undefined {
    return this.pullBranches.get(this.groupOf(id)?.name ?? '');
  }

  labelOf(pullBranch: PullBranch): string {
    const [first] = helpedOn(pullBranch);
    return pullBranch.pull?.record.group || (first ? this.#rules.labelOf(first.before) : '');
  }

  stateOf(id: string): DeliveryState {
    const pullBranch = this.pullBranchOf(id);
    const { listings, stage } = pullBranch ?? {};
    const isFinished = stage === 'done' || (stage === 'new' && !listings?.after.targets.has(id));
    const state = { isUnsent: pullBranch && isUnsent(pullBranch) && isFinished, obstacle: this.#obstacles.get(id) };
    const pull = this.#newestPull.get(id);
    if (!pull) return state;
    const { people = {}, reverts: isRevert } = pull.record;
    const person = Object.keys(people).find((name) => digestsIn(people[name]).has(digestOf(id)));
    const told = { number: pull.number, url: pull.url, state: pull.state, person, isRevert };
    if (pull.state !== 'open' || !pullBranch) return { ...state, pull: { ...told, repairs: [] } };
    // While it is made again, each of its targets that is still listed is worked on.
    const workedThrough = stage === 'repair' ? this.#leadOf(pullBranch) : isFinished ? undefined : id;
    return { ...state, pull: { ...told, repairs: repairsOf(pullBranch), workedThrough } };
  }

  /** A repair is one attempt. It goes by the target that the feedback names, or else by the first. */
  #leadOf({ pull, feedback }: PullBranch): string | undefined {
    const ids = pull?.record.targets ?? [];
    return ids.find((id) => feedback.some(({ text }) => text.includes(id))) ?? ids[0];
  }

  #groupFor(pullBranch: PullBranch): Group {
    const { name, pull, files } = pullBranch;
    const ids = new Set([...(pull?.record.targets ?? []), ...helpedOn(pullBranch).map(({ before }) => before.id)]);
    return { name, label: this.labelOf(pullBranch), ids, files: new Set(files), openAs: pull?.number };
  }
}
