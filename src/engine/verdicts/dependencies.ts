import { idPart } from '../../state/identity.ts';
import type { TargetStatus } from '../../state/journal/events.ts';
import type { Target } from '../../state/target.ts';
import { valueAt } from '../../sys/text/json.ts';
import { oneLine, someOf } from '../../sys/text/phrases.ts';
import type { Decision } from './observation.ts';

const MAX_NAMED = 10;

/** What stands in a target's way, as `runtime.depends_on` has it. */
export type Obstacle = Pick<Decision, 'status' | 'why' | 'waitsFor'>;

const named = (ids: string[], between: string): string =>
  someOf(ids, MAX_NAMED, (id) => oneLine(id, 100)).join(between);

/** Which listed targets each depends on. One that is not listed holds up nothing. */
export class DependencyGraph {
  readonly #needs = new Map<string, string[]>();
  /** For a target that is in a cycle, or behind one. */
  readonly #cycles = new Map<string, string[]>();
  readonly #depths = new Map<string, number>();

  constructor(targets: Map<string, Target>, field: string | undefined, root: string) {
    for (const { id, record } of field === undefined ? [] : targets.values()) {
      const ids = [valueAt(record, field as string)].flat().flatMap((value) => idPart(value, root) ?? []);
      const needs = [...new Set(ids)].filter((each) => targets.has(each));
      if (needs.length > 0) this.#needs.set(id, needs);
    }
    this.#measureDepths();
    for (const id of this.#needs.keys()) if (this.#isTangled(id)) this.#findCycle(id);
  }

  /** `ids` in lists, each of which depends only on those before it. */
  inOrder(ids: string[]): string[][] {
    const layers: string[][] = [];
    for (const id of ids) {
      const depth = this.#depths.get(id) ?? 0;
      if (!layers[depth]?.push(id)) layers[depth] = [id];
    }
    return layers.filter(Boolean);
  }

  /** `statusOf` is undefined for a target that this run leaves out. */
  obstacleOf(id: string, statusOf: (id: string) => TargetStatus | undefined): Obstacle | undefined {
    const cycle = this.#cycles.get(id);
    if (cycle)
      return { status: 'blocked', why: { reason: `Its dependencies go round in a cycle: ${named(cycle, ' → ')}` } };
    const open = this.#needs.get(id)?.filter((each) => statusOf(each) !== 'resolved') ?? [];
    if (open.length === 0) return undefined;
    const stopped = open.filter((each) => statusOf(each) === 'stuck' || statusOf(each) === 'blocked');
    if (stopped.length > 0)
      return { status: 'blocked', why: { reason: `It depends on what needs a person: ${named(stopped, ', ')}` } };
    return { status: 'waiting', why: { reason: `It depends on ${named(open, ', ')}.` }, waitsFor: 'dependency' };
  }

  #isTangled(id: string): boolean {
    return this.#needs.has(id) && !this.#depths.has(id);
  }

  /** Kahn's algorithm. A target that a cycle keeps from its turn gets no depth. */
  #measureDepths(): void {
    const dependants = new Map<string, string[]>();
    const left = new Map<string, number>();
    for (const [id, needs] of this.#needs) {
      left.set(id, needs.length);
      for (const need of needs) if (!dependants.get(need)?.push(id)) dependants.set(need, [id]);
    }
    const queue = [...dependants.keys()].filter((id) => !this.#needs.has(id));
    for (const done of queue) {
      for (const id of dependants.get(done) ?? []) {
        left.set(id, (left.get(id) ?? 0) - 1);
        if (left.get(id) !== 0) continue;
        this.#depths.set(id, (this.#depths.get(done) ?? 0) + 1);
        queue.push(id);
      }
    }
  }

  /** Follows dependencies from `start` until they repeat, or meet a cycle that is known. */
  #findCycle(start: string): void {
    const path = new Set<string>();
    let at = start;
    while (!path.has(at) && !this.#cycles.has(at)) {
      path.add(at);
      at = this.#needs.get(at)?.find((each) => this.#isTangled(each)) as string;
    }
    const walked = [...path];
    const cycle = this.#cycles.get(at) ?? [...walked.slice(walked.indexOf(at)), at].slice(0, MAX_NAMED);
    for (const id of walked) this.#cycles.set(id, cycle);
  }
}
