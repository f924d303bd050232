/** One move of HEAD. */
export interface ReflogEntry {
  /** Undefined on a branch that had no commit yet. */
  before?: string;
  after: string;
  message: string;
}

const MERGES = /^commit \(merge\):|^(merge|pull)\b.*: Merge made by /;
const COMMITS = /^(commit|cherry-pick|revert|am)\b|^(rebase|pull)\b.*?\((pick|reword|edit|squash|fixup|continue)\):/;

/** Oldest first. */
export function parseReflog(text: string): ReflogEntry[] {
  return [...text.matchAll(/^(\w+) (\w+) [^\t\n]*\t(.*)$/gm)].map(([, before = '', after = '', message = '']) => ({
    before: /^0+$/.test(before) ? undefined : before,
    after,
    message,
  }));
}

/**
 * The commits, made by others, that `heads` build on. The reflog tells which commits were made in the clone;
 * anything else that HEAD was moved to, or merged with, is someone else's.
 */
export async function startingPoints(
  heads: string[],
  reflog: ReflogEntry[],
  mergedInto: (commit: string) => Promise<string[]>,
): Promise<string[]> {
  const known = new Map<string, string[]>();
  const pointsOf = (commit: string): string[] => known.get(commit) ?? [commit];
  for (const [index, { before, after, message }] of reflog.entries()) {
    // A branch with no history starts with the files of the commit that HEAD was on.
    const from = before ?? reflog[index - 1]?.after;
    const points = from === undefined ? [] : pointsOf(from);
    if (MERGES.test(message)) known.set(after, [...points, ...(await mergedInto(after)).flatMap(pointsOf)]);
    else if (COMMITS.test(message)) known.set(after, points);
  }
  return [...new Set(heads.flatMap(pointsOf))];
}
