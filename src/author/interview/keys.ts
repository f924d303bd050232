import { idOf, isLineKey } from '../../state/identity.ts';
import { sumOf } from '../../sys/sum.ts';
import { isObject } from '../../sys/text/json.ts';
import { count, didYouMean } from '../../sys/text/phrases.ts';

/** The records of each discovery command. Commands may overlap, so a key has to be unique only within each. */
export interface TrialRecords {
  lists: unknown[][];
  root: string;
}

export interface KeyProposal {
  key: string[];
  /** The first record's id. */
  example: string;
  /** False when several records would become one target. */
  isUnique: boolean;
}

const UNSTABLE_FIELDS: [lastWord: RegExp, why: string][] = [
  [/^(?:line|lineno|row|col|column|offset|position|pos|index|idx|start|end)$/, 'is a position, so an edit moves it'],
  [/^(?:at|time|timestamp|ts|date|age|updated|modified|mtime|duration)$/, 'is a time, which may be new each round'],
  [/^(?:sha|oid|hash|commit|revision|etag|version)$/, 'changes with every new revision'],
  [/^(?:count|total|size|attempts|retries|status|state|source|output)$/, 'changes as the work goes on'],
];
const NAMING_WORDS = ['id', 'number', 'key', 'uuid', 'path', 'file', 'filename', 'slug', 'name', 'url', 'code', 'rule'];
const WORDING = /^(?:title|message|description|summary|text|body)$/;
const LIMITS = { depth: 3, paths: 60, paired: 6, proposals: 5, records: 5000 };

const wordsOf = (path: string): string[] => path.split(/[._-]|(?<=[a-z])(?=[A-Z])/).map((word) => word.toLowerCase());

/** Why a field may change between rounds and so give a target a new id, judged by its name. */
export function whyUnstable(path: string): string | undefined {
  const last = wordsOf(path.replace(/(line)[_-]?(?:number|num|no)$/i, '$1')).at(-1) ?? '';
  return UNSTABLE_FIELDS.find(([pattern]) => pattern.test(last))?.[1];
}

function rank(path: string): number {
  const words = wordsOf(path);
  const last = words.at(-1) ?? '';
  const place = NAMING_WORDS.indexOf(last);
  const isForeignId = place === 0 && words.length > 1;
  if (place < 0) return WORDING.test(last) ? 200 : 100;
  return (isForeignId ? NAMING_WORDS.length : place) + 20 * (path.split('.').length - 1);
}

function leafPaths(value: unknown, depth = 1): string[] {
  if (!isObject(value) || depth > LIMITS.depth) return [];
  return Object.entries(value).flatMap(([key, member]) =>
    isObject(member) ? leafPaths(member, depth + 1).map((path) => `${key}.${path}`) : [key],
  );
}

function measure(key: string[], { lists, root }: TrialRecords): { missing: number; merged: number; example?: string } {
  const ids = lists.map((records) => records.map((record) => idOf(record, { key, root })));
  return {
    missing: ids.flat().filter((id) => id === undefined).length,
    merged: sumOf(ids, (list) => list.length - new Set(list).size),
    example: ids.flat()[0],
  };
}

function presentPaths(listed: TrialRecords): string[] {
  const head = { ...listed, lists: listed.lists.map((records) => records.slice(0, LIMITS.records)) };
  return leafPaths(listed.lists.flat()[0])
    .filter((path) => /^[^\s.[\],][^[\],\p{Cc}]*$/u.test(path))
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, LIMITS.paths)
    .filter((path) => measure([path], head).missing === 0);
}

/**
 * Stable keys that every record has, best first. If no field is unique: pairs of fields, then a field that groups
 * records.
 */
export function proposeKeys(listed: TrialRecords): KeyProposal[] {
  const steady = presentPaths(listed).filter((path) => !whyUnstable(path));
  const propose = (key: string[]): KeyProposal[] => {
    const { missing, merged, example = '' } = measure(key, listed);
    return missing === 0 ? [{ key, example, isUnique: merged === 0 }] : [];
  };
  const singles = steady.slice(0, 2 * LIMITS.paired).flatMap((path) => propose([path]));
  const unique = singles.filter(({ isUnique }) => isUnique);
  if (unique.some(({ key }) => rank(key.join()) < 100)) return unique.slice(0, LIMITS.proposals);

  const shared = singles.filter(({ isUnique }) => !isUnique).slice(0, LIMITS.paired);
  const pairs = shared
    .flatMap((first, index) => shared.slice(index + 1).flatMap((second) => propose([...first.key, ...second.key])))
    .filter(({ isUnique }) => isUnique);
  return [...pairs.slice(0, 2), ...unique.slice(0, 2), ...shared.slice(0, 1)];
}

/** Fields that are unique in these records, but are likely to change between rounds. */
export function unstableKeys(listed: TrialRecords): string[] {
  const isTempting = (path: string): boolean => whyUnstable(path) !== undefined && measure([path], listed).merged === 0;
  return listed.lists.flat().length > 1 ? presentPaths(listed).filter(isTempting).slice(0, 2) : [];
}

/** Why discovery would fail with this key, if it would. */
export function keyError(key: string[], listed: TrialRecords): string | undefined {
  const { missing } = measure(key, listed);
  if (missing === 0) return undefined;
  const guess = key.length === 1 ? didYouMean(key.join(), presentPaths(listed)) : '';
  return `"${key.join(', ')}" is missing from ${missing} of the trial's ${count(listed.lists.flat().length, 'record')}.${guess}`;
}

/** A warning for a key that works but may be a mistake. */
export function keyWarning(key: string[], listed?: TrialRecords): string | undefined {
  const shifting = isLineKey(key) ? undefined : key.find(whyUnstable);
  if (shifting) return `"${shifting}" ${whyUnstable(shifting)}. The old id would look fixed, and no failure add up.`;
  const merged = listed ? measure(key, listed).merged : 0;
  return merged > 0 ? `That is not unique: ${count(merged, 'record')} would merge into earlier ones.` : undefined;
}
