import { dirname } from 'node:path';
import { countByRule } from '../../measure/findings.ts';
import type { Target } from '../../state/target.ts';
import { groupBy } from '../../sys/group-by.ts';
import type { Settings } from '../settings.ts';

/** What one attempt is given. */
export interface Batch {
  rung: number;
  ids: string[];
}

const mainRule = (target: Target): string => countByRule([target])[0]?.rule ?? '';
const folder = ({ id, findings }: Target): string => dirname(findings?.[0]?.file ?? id);

/** Lists of at most `size`, in which targets that share the first of `likenesses` stay together, and then the next. */
function pack(targets: Target[], size: number, [likeness, ...others]: ((target: Target) => string)[]): Target[][] {
  if (targets.length <= size) return [targets];
  if (!likeness)
    return Array.from({ length: Math.ceil(targets.length / size) }, (_, at) =>
      targets.slice(at * size, (at + 1) * size),
    );

  const packed: Target[][] = [];
  let partial: Target[] = [];
  for (const piece of [...groupBy(targets, likeness).values()].flatMap((group) => pack(group, size, others))) {
    if (partial.length > 0 && partial.length + piece.length <= size) {
      partial.push(...piece);
      continue;
    }
    packed.push(piece);
    if (piece.length < size) partial = piece;
  }
  return packed;
}

/**
 * Shares out a round's targets, cheapest rung first. A batch holds like with like: the same rule, then the same folder.
 * `apart` names what its targets must have in common.
 */
export function batchesOf(
  targets: Target[],
  rungs: Settings['rungs'],
  rungOf: (id: string) => number,
  apart: (id: string) => string,
): Batch[] {
  return rungs.flatMap(({ batch = 1 }, rung) => {
    const own = targets.filter(({ id }) => rungOf(id) === rung);
    const size = batch === 'all' ? Number.POSITIVE_INFINITY : batch;
    const lists =
      size === 1
        ? own.map((target) => [target])
        : [...groupBy(own, ({ id }) => apart(id)).values()].flatMap((group) => pack(group, size, [mainRule, folder]));
    return lists.map((list) => ({ rung, ids: list.map(({ id }) => id) }));
  });
}
