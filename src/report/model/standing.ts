import type { Explanation, TargetStatus } from '../../state/journal/events.ts';
import type { RunState } from '../../state/journal/state.ts';
import { totalOf } from '../../sys/text/rule-counts.ts';
import type { LoopStanding } from '../schema.ts';

export interface KnownTarget extends Explanation {
  id: string;
  status: TargetStatus;
}

export const needsPerson = ({ status, held }: KnownTarget): boolean =>
  status === 'stuck' || status === 'blocked' || (status === 'waiting' && held !== undefined);

/** Where the whole loop stands, going by its runs, oldest first. One run alone may have covered a part of the list, or none. */
export class LoopState {
  /** Those that are not resolved. */
  #targets = new Map<string, KnownTarget>();
  /** Open targets of which only the number is known. */
  #unnamed = 0;
  #findings: number | null = null;
  #hasList = false;
  #isLastKnown = false;
  #covered: number | null = null;

  add({ targets, totals, opening, ending, findings }: RunState): void {
    this.#isLastKnown = !totals && targets.size === 0 && ending?.exit !== 0;
    this.#covered = null;
    if (this.#isLastKnown) return;
    const isPartial = opening?.flags?.includes('--only') === true;
    // A journal of an older release does not say what `--only` left out.
    if (totals || !isPartial)
      this.#targets = new Map(totals?.outside?.needs_person.map((target) => [target.id, target]));
    this.#unnamed = (totals?.outside?.targets ?? 0) - (totals?.outside?.needs_person.length ?? 0);
    for (const target of targets.values()) {
      if (target.status === 'resolved') this.#targets.delete(target.id);
      else this.#targets.set(target.id, target);
    }
    this.#hasList = true;
    this.#covered = isPartial ? targets.size : null;
    this.#findings = findings && !isPartial ? totalOf(findings.now) : (totals?.findings ?? null);
  }

  /** Those that need a person, and that `run` does not have. */
  needsBeyond(run: RunState): KnownTarget[] {
    return [...this.#targets.values()].filter((target) => needsPerson(target) && !run.targets.has(target.id));
  }

  /** `wasRefused` says that a later run could not start. */
  standing(wasRefused: boolean, undoneFindings: number): LoopStanding | null {
    if (!this.#hasList) return null;
    const needs_person = [...this.#targets.values()].filter(needsPerson).length;
    return {
      needs_person,
      to_do: this.#targets.size - needs_person + this.#unnamed,
      findings: this.#findings === null ? null : this.#findings + undoneFindings,
      is_last_known: this.#isLastKnown || wasRefused,
      covered: this.#covered,
    };
  }
}
