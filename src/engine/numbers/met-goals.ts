import { join } from 'node:path';
import type { Judge } from '../../judge/judge.ts';
import type { Comparison } from '../../measure/compare.ts';
import type { Listing } from '../../measure/discover.ts';
import { readingsOf } from '../../measure/numbers/numbers.ts';
import type { CommandContext } from '../../spec/commands/context.ts';
import { meetsGoal } from '../../state/numbers.ts';
import { publish } from '../../sys/files/publish.ts';
import { readJsonFile } from '../../sys/files/read.ts';
import type { Revision } from '../../sys/git/repository.ts';
import { toJson } from '../../sys/text/json.ts';

interface Met {
  name: string;
  goal?: number;
  /** The first on which it met that goal, so that small losses add up. */
  tree: string;
  /** The latest that was found to be no worse. */
  checked: string;
}

/** The noisy numbers that have met their goal. A slow day reopens none: only a loss that is confirmed in turns does. */
export class MetGoals {
  readonly #judge: Judge;
  readonly #path?: string;
  readonly #met: Map<string, Met>;

  constructor(judge: Judge) {
    const { stateFolder } = judge.workspace;
    this.#judge = judge;
    this.#path = stateFolder && join(stateFolder, 'goals.json');
    const saved = this.#path ? readJsonFile<Met[]>(this.#path) : undefined;
    this.#met = new Map(Array.isArray(saved) ? saved.map((met) => [met.name, met]) : []);
  }

  /** `listing`, which is that of `tip`, without the targets that only noise has brought back. */
  async without(listing: Listing, tip: Revision, context: CommandContext, signal: AbortSignal): Promise<Listing> {
    const targets = new Map(listing.targets);
    const readings = readingsOf(listing).filter(({ name }) => this.#judge.listings.numbers.isNoisy(name));
    for (const reading of readings) {
      const { name, goal } = reading;
      const known = this.#met.get(name);
      const met = known?.goal === goal ? known : undefined;
      if (meetsGoal(reading)) this.#met.set(name, met ?? { name, goal, tree: tip.tree, checked: tip.tree });
      else if (met && (await this.#holds(met, tip, context, signal))) targets.delete(name);
      else this.#met.delete(name);
    }
    if (this.#path && readings.length > 0) publish(this.#path, toJson([...this.#met.values()]));
    return { ...listing, targets };
  }

  async #holds(met: Met, tip: Revision, context: CommandContext, signal: AbortSignal): Promise<boolean> {
    if (met.checked === tip.tree) return true;
    const { workspace, committer, listings } = this.#judge;
    const git = workspace.template.git.with({ signal });
    if (!(await git.succeeds('cat-file', '-e', met.tree))) return false;
    const then = { tree: met.tree, commit: await committer.draft(git, met.tree, tip.commit, 'Where a goal was met') };
    const isLoss = ({ losses }: Comparison): boolean => losses.some((loss) => 'id' in loss && loss.id === met.name);
    if (isLoss(await listings.numbers.compare(then, tip, { context, signal }, isLoss))) return false;
    met.checked = tip.tree;
    return true;
  }
}
