import { code, fence } from '../../sys/text/markdown.ts';
import { lastLines, printable } from '../../sys/text/phrases.ts';
import { type Forge, type LineComment, type Review, unlessRefused } from '../forges/forge.ts';

/** What a comment starts with to ask for changes. No forge lets an author request changes of their own pull request. */
export const REVISE = '/revise';

const ASKS = new RegExp(`^\\s*${REVISE}(?![\\w/-])`, 'i');
const MAX_CHECKS = 10;
const MAX_TEXT = 20_000;
const HUNK_LINES = 12;

/** One reason that a pull request needs more work. */
export interface Feedback {
  /** `head <commit>`, or a list of `review <id>` and `comment <id>`. Each counts once toward the cap. */
  cause: string;
  /** For the worker, as Markdown. */
  text: string;
}

interface Asking {
  forge: Forge;
  warn(text: string): void;
  signal: AbortSignal;
}

const quoted = (text: string): string => fence(printable(text).slice(-MAX_TEXT), 'text');

export async function failingChecks(commit: string, { forge, warn, signal }: Asking): Promise<Feedback[]> {
  const { checks, isComplete } = await forge.failingChecks(commit, signal);
  if (!isComplete)
    warn('This token may not read checks or statuses, so a failing one is not repaired. Give it that permission.');
  const texts: string[] = [];
  for (const { name, output } of checks.slice(0, MAX_CHECKS))
    texts.push(`## The check ${code(name)} fails on the pull request\n\n${quoted(await output())}\n`);
  return texts.length > 0 ? [{ cause: `head ${commit}`, text: texts.join('\n') }] : [];
}

/** The reviews that ask for changes, and that their writers have not followed with an approval. */
export function standingRequests(reviews: Review[]): Review[] {
  const latest = new Map(reviews.filter(({ verdict }) => verdict !== 'comments').map((each) => [each.author, each]));
  return [...latest.values()].filter(({ verdict }) => verdict === 'requests_changes');
}

/** A hunk ends at the line that the comment is on. */
const placed = ({ path, line, hunk, body }: LineComment): string =>
  [`${path}${line ? `:${line}` : ''}: ${body}`, hunk && lastLines(hunk, HUNK_LINES)].filter(Boolean).join('\n');

/**
 * Those not yet `answered`, by people with write access. Anyone else's words never reach a worker. They count as one
 * cause, or three comments in a row would leave a target stuck before any repair.
 */
export async function requestedChanges(
  number: number,
  answered: string[],
  { forge, warn, signal }: Asking,
): Promise<Feedback[]> {
  const feedback: Feedback[] = [];
  const done = new Set(answered.flatMap((causes) => causes.split(', ')));
  const writers = new Map<string, boolean | undefined>();
  async function add(cause: string, { author, isByWriter }: Partial<Review>, said: string[]): Promise<void> {
    if (!author) return;
    if (!writers.has(author)) writers.set(author, isByWriter || (await forge.mayWrite(author, signal)));
    if (writers.get(author) === undefined)
      warn(`This token may not see whether ${author} has write access, so their request for changes is passed over.`);
    const text = `## ${code(author)} asks for changes to the pull request\n\n${quoted(said.filter(Boolean).join('\n\n'))}\n`;
    if (writers.get(author)) feedback.push({ cause, text });
  }

  const reviews = await forge.reviews(number, signal);
  for (const review of [...standingRequests(reviews), ...reviews.filter(({ verdict }) => verdict === 'comments')]) {
    if (done.has(`review ${review.id}`)) continue;
    const lines = await forge.lineComments(number, review.id, signal);
    if (review.verdict === 'requests_changes' || [review, ...lines].some(({ body }) => ASKS.test(body)))
      await add(`review ${review.id}`, review, [review.body, ...lines.map(placed)]);
  }
  const comments = await unlessRefused(forge.comments(number, signal), 403, 404);
  if (!comments) warn(`This token may not read comments, so ${REVISE} is passed over. Give it that permission.`);
  for (const comment of comments ?? [])
    if (ASKS.test(comment.body) && !done.has(`comment ${comment.id}`))
      await add(`comment ${comment.id}`, comment, [comment.body]);
  const cause = feedback.map((each) => each.cause).join(', ');
  return cause ? [{ cause, text: feedback.map(({ text }) => text).join('\n') }] : [];
}
