import { code, fence } from '../../sys/text/markdown.ts';
import { lastLines, printable } from '../../sys/text/phrases.ts';
import { type GitHub, GitHubRefusal } from './github.ts';

const FAILING = ['failure', 'timed_out', 'startup_failure', 'error'];
const MAX_CHECKS = 10;
const MAX_TEXT = 20_000;

/** One reason that a pull request needs more work. */
export interface Feedback {
  /** `head <commit>` or `review <id>`. Each counts once toward the cap. */
  cause: string;
  /** For the worker, as Markdown. */
  text: string;
}

interface CheckRun {
  id: number;
  name: string;
  conclusion: string | null;
  app?: { slug: string };
  output?: { title: string | null; summary: string | null };
}

export interface Review {
  id: number;
  state: string;
  body: string;
  user: { login: string } | null;
}

const quoted = (text: string): string => fence(printable(text).slice(-MAX_TEXT), 'text');

/** What GitHub refuses to show is taken to be absent. */
function unlessRefused<Reply>(request: Promise<Reply>, ...statuses: number[]): Promise<Reply | undefined> {
  return request.catch((error: unknown) => {
    if (error instanceof GitHubRefusal && statuses.includes(error.status)) return undefined;
    throw error;
  });
}

async function describeCheck(
  github: GitHub,
  { id, name, app, output }: CheckRun,
  signal: AbortSignal,
): Promise<string> {
  // The worker has no token with which to fetch a log.
  const log =
    app?.slug === 'github-actions' &&
    (await unlessRefused(github.text(`actions/jobs/${id}/logs`, signal), 403, 404, 410));
  const said = [output?.title, output?.summary, log && lastLines(log, 80)].filter(Boolean).join('\n');
  return `## The check ${code(name)} fails on the pull request\n\n${quoted(said)}\n`;
}

export async function failingChecks(
  github: GitHub,
  commit: string,
  warn: (text: string) => void,
  signal: AbortSignal,
): Promise<Feedback[]> {
  type Status = { state: string; context: string; description: string | null };
  const runs = await unlessRefused(
    github.list(`commits/${commit}/check-runs`, (page: { check_runs: CheckRun[] }) => page.check_runs, signal),
    403,
  );
  const statuses = await unlessRefused(
    github.list(`commits/${commit}/status`, (page: { statuses: Status[] }) => page.statuses, signal),
    403,
  );
  if (!runs || !statuses)
    warn('This token may not read checks or statuses, so a failing one is not repaired. Give it that permission.');
  const failing = [
    ...(runs ?? []),
    ...(statuses ?? []).map(
      ({ context, state, description }): CheckRun => ({
        id: 0,
        name: context,
        conclusion: state,
        output: { title: description, summary: null },
      }),
    ),
  ].filter(({ conclusion }) => FAILING.includes(conclusion ?? ''));
  const texts: string[] = [];
  for (const check of failing.slice(0, MAX_CHECKS)) texts.push(await describeCheck(github, check, signal));
  return texts.length > 0 ? [{ cause: `head ${commit}`, text: texts.join('\n') }] : [];
}

/** The reviews that ask for changes, and that their writers have not followed with an approval. */
export function standingRequests(reviews: Review[]): Review[] {
  const decisive = reviews.filter(({ state, user }) => user && state !== 'COMMENTED' && state !== 'PENDING');
  const latest = new Map(decisive.map((review) => [review.user?.login, review]));
  return [...latest.values()].filter(({ state }) => state === 'CHANGES_REQUESTED');
}

/** Those not yet `answered`, by people with write access. Anyone else's words never reach a worker. */
export async function requestedChanges(
  github: GitHub,
  number: number,
  answered: string[],
  signal: AbortSignal,
): Promise<Feedback[]> {
  type Comment = { path: string; line: number | null; body: string };
  const feedback: Feedback[] = [];
  for (const { id, body, user } of standingRequests(
    await github.list(`pulls/${number}/reviews`, (page: Review[]) => page, signal),
  )) {
    const cause = `review ${id}`;
    if (answered.includes(cause)) continue;
    const path = `collaborators/${encodeURIComponent(user?.login ?? '')}/permission`;
    const access = await unlessRefused(github.get<{ permission: string }>(path, signal), 404);
    if (access?.permission !== 'admin' && access?.permission !== 'write') continue;
    const comments = await github.list(`pulls/${number}/reviews/${id}/comments`, (page: Comment[]) => page, signal);
    const said = [body, ...comments.map((each) => `${each.path}${each.line ? `:${each.line}` : ''}: ${each.body}`)];
    feedback.push({
      cause,
      text: `## ${code(user?.login ?? '')} asks for changes to the pull request\n\n${quoted(said.filter(Boolean).join('\n\n'))}\n`,
    });
  }
  return feedback;
}
