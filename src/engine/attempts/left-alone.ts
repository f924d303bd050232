import type { AttemptResult } from '../../state/attempt-result.ts';
import type { Target } from '../../state/target.ts';
import { toJson } from '../../sys/text/json.ts';

const keyOf = ({ findings }: Target, fixer: string): string => toJson([fixer, findings]);

/** The targets that a fixer has left as they were. Given the same findings, it would only do so again. */
export class LeftAlone {
  readonly #keys = new Map<string, string>();

  has(target: Target, fixer: string): boolean {
    return this.#keys.has(target.id) && this.#keys.get(target.id) === keyOf(target, fixer);
  }

  note(targets: Target[], fixer: string, { outcome, commit, patch, held, each = [] }: AttemptResult): void {
    const ownResults = new Set(each.map(({ id }) => id));
    const isUneventful = outcome === 'finished' && !commit && !patch && !held;
    for (const target of targets) {
      if (isUneventful && target.findings && !ownResults.has(target.id))
        this.#keys.set(target.id, keyOf(target, fixer));
      else this.#keys.delete(target.id);
    }
  }
}
