import type { Target } from '../../state/target.ts';

/** Well within what a pull request's record can hold. */
const MAX_TARGETS = 1000;
const MAX_NAME = 50;

/** The targets of one pull request, open or still to be opened. */
export interface Group {
  /** Its branch, without the loop's prefix. */
  name: string;
  /** What its targets have in common: their owners, folder or id. */
  label: string;
  ids: Set<string>;
  files: Set<string>;
  /** A pull request that is open takes no more targets, since somebody may be reading it. */
  openAs?: number;
}

export interface GroupingRules {
  maxFiles: number;
  maxOpen: number;
  /** Why there may be no more groups than that. */
  obstacle?: string;
  labelOf(target: Target): string;
  filesOf(target: Target): string[];
  /** The branches that have ever been used. */
  taken: Set<string>;
}

export interface Grouping {
  groups: Group[];
  /** By target: why it has no group. */
  obstacles: Map<string, string>;
}

/** A branch's name is never used twice, so that a pull request's fate stays with it. */
export function freeName(label: string, taken: Set<string>): string {
  const stem =
    label
      .toLowerCase()
      .match(/[a-z\d]+/g)
      ?.join('-')
      .slice(-MAX_NAME)
      .replace(/^-/, '') ?? 'changes';
  let serial = 1;
  while (taken.has(`${stem}-${serial}`)) serial++;
  return `${stem}-${serial}`;
}

const hasRoom = ({ ids, files }: Group, more: string[], maxFiles: number): boolean =>
  ids.size < MAX_TARGETS && new Set([...files, ...more]).size <= maxFiles;

/** Adds `candidates` to the groups that exist, and to new ones while the cap allows. Targets that share a file stay together. */
export function groupTargets(existing: Group[], candidates: Target[], rules: GroupingRules): Grouping {
  const groups = existing.map((group) => ({ ...group, ids: new Set(group.ids), files: new Set(group.files) }));
  const taken = new Set([...rules.taken, ...groups.map(({ name }) => name)]);
  const obstacles = new Map<string, string>();

  for (const target of candidates) {
    if (groups.some(({ ids }) => ids.has(target.id))) continue;
    const [label, files] = [rules.labelOf(target), rules.filesOf(target)];
    let group = groups.find((each) => files.some((file) => each.files.has(file)));
    if (group?.openAs) {
      obstacles.set(target.id, `Pull request ${group.openAs} changes its file, so it waits for that.`);
      continue;
    }
    group ??= groups.find((each) => !each.openAs && each.label === label && hasRoom(each, files, rules.maxFiles));
    if (!group && groups.length < rules.maxOpen) {
      group = { name: freeName(label, taken), label, ids: new Set(), files: new Set() };
      taken.add(group.name);
      groups.push(group);
    }
    if (!group)
      obstacles.set(target.id, rules.obstacle ?? `It waits for room, since land.max_open is ${rules.maxOpen}.`);
    group?.ids.add(target.id);
    for (const file of files) group?.files.add(file);
  }
  return { groups, obstacles };
}
