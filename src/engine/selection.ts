import { matching } from '../sys/files/globs.ts';

const GLOB_SYNTAX = /[*?[{]/;

/** Those of `ids` that `--only` chooses. A value that is one of them means just that one, and any other is a glob. */
export function chosenAmong(ids: string[], only: Set<string> | undefined): string[] {
  if (!only) return ids;
  const known = new Set(ids);
  // A plain name is no glob, or `--only a.js` would choose every a.js once the one that was meant had gone.
  const globs = [...only].filter((value) => !known.has(value) && (GLOB_SYNTAX.test(value) || value.endsWith('/')));
  const matched = new Set(globs.length > 0 ? matching(ids, globs) : []);
  return ids.filter((id) => only.has(id) || matched.has(id));
}

/** `amount` of `items`, from the middles of equal stretches of the list. */
export function spreadOver<Item>(items: Item[], amount: number): Item[] {
  if (items.length <= amount) return items;
  return Array.from({ length: amount }, (_, at) => items[Math.floor(((at + 0.5) * items.length) / amount)] as Item);
}

/** The ready targets that `--limit` lets a round have: those that the run has `started` on, and new ones up to the limit. */
export function withinLimit(
  ready: string[],
  started: Set<string>,
  limit: number,
  pick: (ids: string[], amount: number) => string[],
): string[] {
  const others = ready.filter((id) => !started.has(id));
  const added = new Set(pick(others, Math.max(0, limit - started.size)));
  return ready.filter((id) => started.has(id) || added.has(id));
}
