import type { Target } from '../../measure/identity.ts';
import type { DeliveryState } from '../delivery.ts';
import { type Group, type GroupingRules, groupTargets } from './grouping.ts';
import { helpedBy, isUnsent, type Proposal, repairsOf } from './pull-branch.ts';
import type { Pull } from './pulls.ts';

/** Which target is in which pull request, and which is to go into which. It does no input or output. */
export class Board {
  readonly proposals: Map<string, Proposal>;
  readonly #rules: GroupingRules;
  readonly #newestPull = new Map<string, Pull>();
  #groups = new Map<string, Group>();
  #obstacles = new Map<string, string>();

  /** `pulls` are oldest first. */
  constructor(pulls: Pull[], proposals: Proposal[], rules: GroupingRules) {
    this.proposals = new Map(proposals.map((proposal) => [proposal.name, proposal]));
    this.#rules = rules;
    // An older one that has been reopened counts before any that has ended.
    const open = proposals.flatMap(({ pull }) => pull ?? []);
    for (const pull of [...pulls.filter(({ state, record }) => state !== 'open' && !record.withdrawn), ...open])
      for (const id of pull.record.targets) this.#newestPull.set(id, pull);
    this.plan([]);
  }

  plan(candidates: Target[]): void {
    const existing = [...this.proposals.values()].map((proposal) => this.#groupFor(proposal));
    const { groups, obstacles } = groupTargets(existing, candidates, this.#rules);
    this.#groups = new Map(groups.flatMap((group) => [...group.ids].map((id) => [id, group] as const)));
    this.#obstacles = obstacles;
  }

  groupOf(id: string): Group | undefined {
    return this.#groups.get(id);
  }

  proposalOf(id: string): Proposal | undefined {
    return this.proposals.get(this.groupOf(id)?.name ?? '');
  }

  labelOf(proposal: Proposal): string {
    const [first] = helpedBy(proposal);
    return proposal.pull?.record.group || (first ? this.#rules.labelOf(first.before) : '');
  }

  stateOf(id: string): DeliveryState {
    const proposal = this.proposalOf(id);
    const { listings, stage } = proposal ?? {};
    const isFinished = stage === 'done' || (stage === 'new' && !listings?.after.targets.has(id));
    const state = { isUnsent: proposal && isUnsent(proposal) && isFinished, obstacle: this.#obstacles.get(id) };
    const pull = this.#newestPull.get(id);
    if (!pull) return state;
    const { number, url } = pull;
    if (pull.state !== 'open' || !proposal) return { ...state, pull: { number, url, state: pull.state, repairs: [] } };
    // While it is made again, each of its targets that is still listed is worked on.
    const workedThrough = stage === 'repair' ? this.#leadOf(proposal) : isFinished ? undefined : id;
    return { ...state, pull: { number, url, state: 'open', repairs: repairsOf(proposal), workedThrough } };
  }

  /** A repair is one attempt. It goes by the target that the feedback names, or else by the first. */
  #leadOf({ pull, feedback }: Proposal): string | undefined {
    const ids = pull?.record.targets ?? [];
    return ids.find((id) => feedback.some(({ text }) => text.includes(id))) ?? ids[0];
  }

  #groupFor(proposal: Proposal): Group {
    const { name, pull, files } = proposal;
    const ids = new Set([...(pull?.record.targets ?? []), ...helpedBy(proposal).map(({ before }) => before.id)]);
    return { name, label: this.labelOf(proposal), ids, files: new Set(files), openAs: pull?.number };
  }
}
