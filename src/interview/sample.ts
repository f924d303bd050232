import type { Sample } from '../spec/schema.ts';
import type { Listing } from '../targets/discover.ts';
import { countByRule } from '../targets/findings.ts';
import { isObject } from '../text/json.ts';

const SHOWN = { records: 3, items: 3, keys: 20, characters: 160, depth: 4 };

/** Shortens a record and removes this checkout's path from it, since the sample is committed. */
export function abridge(value: unknown, root: string, depth = 0): unknown {
  if (typeof value === 'string') {
    const text = value.replaceAll(`${root}/`, '');
    return text.length > SHOWN.characters ? `${text.slice(0, SHOWN.characters).replace(/\p{Cs}$/u, '')}…` : text;
  }
  if (typeof value !== 'object' || value === null) return value;
  if (depth === SHOWN.depth) return '…';
  const inner = (member: unknown): unknown => abridge(member, root, depth + 1);
  if (isObject(value)) {
    const members = Object.entries(value).slice(0, SHOWN.keys);
    return Object.fromEntries(members.map(([key, member]) => [key, inner(member)]));
  }
  const items = value as unknown[];
  return [...items.slice(0, SHOWN.items).map(inner), ...(items.length > SHOWN.items ? ['…'] : [])];
}

export function sampleOf({ targets }: Pick<Listing, 'targets'>, root: string, now = new Date()): Sample {
  const rules = countByRule(targets.values());
  return {
    taken_at: now.toISOString().replace(/\.\d+Z$/, 'Z'),
    count: targets.size,
    ...(rules.length > 0 && { findings_by_rule: rules }),
    records: [...targets.values()].slice(0, SHOWN.records).map(({ record }) => abridge(record, root)),
  };
}
