const COMMON_WORDS = new Set(
  `a all an and any are as at be been by each every for from get gets has have in is it its left more must no none not
   now of on or our should that the their there they to was we when will with zero`.split(/\s+/),
);

/** Words that claim success without saying how anyone would see it. */
const VAGUE_WORDS = 'achieved complete correct done everything fine fixed goal good looks met ok properly same works';

const stem = (word: string): string => word.replace(/(?<=...)(?:ing|ed|es|e|(?<!s)s)$/, '');

function significantWords(text: string): string[] {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.filter((word) => !COMMON_WORDS.has(word)).map(stem);
}

/** A warning for a success criterion that is vague or only restates the goal. */
export function criterionWarning(criterion: string, goal: string): string | undefined {
  const vague = new Set(significantWords(VAGUE_WORDS));
  const inGoal = new Set(significantWords(goal));
  const words = significantWords(criterion).filter((word) => !vague.has(word));
  const advice = 'What would you check to catch a fake fix, such as a deleted test or a silenced warning?';
  if (words.length === 0) return `That names nothing that could be checked. ${advice}`;
  const added = words.filter((word) => !inGoal.has(word));
  return added.length <= words.length / 5 ? `That only repeats the goal. ${advice}` : undefined;
}

const WRITING =
  /(?<![\w./-])(?:rm|mv|sed -i|git (?:push|commit|reset|clean)|gh \w+ (?:merge|close|edit|delete)|--fix|--write|DELETE FROM)(?![\w./-])/;

/**
 * A warning for a command that should only read but appears to write. It knows common patterns only, and is no guard.
 */
export function readOnlyWarning(command: string): string | undefined {
  const writing = WRITING.exec(command)?.[0];
  return writing && `"${writing}" looks like a write. This command runs in every write mode, so it must only read.`;
}

/** A warning for a `grep -r` of the whole root, which would come to list the loop that is being made. */
export function searchScopeWarning(command: string): string | undefined {
  const searchesRoot = /^[ef]?grep\s(?:.*\s)?-[a-zA-Z]*[rR]\w*\s.*\s\.\/?\s*(?:$|\|)/.test(command);
  return searchesRoot && !/--include|--exclude-dir/.test(command)
    ? "This also searches .git, ignored folders and the loop's own files, which will hold the pattern. Name the folders to search."
    : undefined;
}
