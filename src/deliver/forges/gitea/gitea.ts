import { Client } from '../client.ts';
import type { FailingCheck, Forge, ForgePull, LineComment, Review } from '../forge.ts';
import { ForgeRefusal, unlessRefused } from '../forge.ts';
import type { Access } from '../location.ts';
import { type ApiComment, type ApiPull, commentOf, RestForge } from '../rest.ts';

const VERDICTS: Record<string, Review['verdict']> = {
  APPROVED: 'approves',
  REQUEST_CHANGES: 'requests_changes',
  COMMENT: 'comments',
};

const advise = (status: number): string | undefined =>
  [401, 403, 404].includes(status)
    ? 'Check that GITEA_TOKEN has the scopes write:repository and read:issue, and that its user may push there.'
    : undefined;

/** Whether Gitea or Forgejo answers at `apiUrl`. It is sent no token. */
export async function isGitea(apiUrl: string, signal: AbortSignal): Promise<boolean> {
  try {
    const client = new Client({ name: new URL(apiUrl).host, url: apiUrl });
    return (await client.get<{ version?: string } | null>('version', signal))?.version !== undefined;
  } catch (error) {
    if (error instanceof ForgeRefusal) return /Only signed in user/i.test(error.message);
    throw error;
  }
}

/** Gitea, and Forgejo, which keeps its API. */
export class Gitea extends RestForge implements Forge {
  protected readonly fullPage = { limit: 50 };

  constructor({ apiUrl, fullName, token }: Access, onWait: (text: string) => void) {
    super(new Client({ name: 'Gitea', url: `${apiUrl}/repos/${fullName}`, token, advise, onWait }));
  }

  pulls(signal: AbortSignal): AsyncIterable<ForgePull[]> {
    return this.pullPages({ sort: 'recentupdate' }, signal);
  }

  pullFrom(head: string, base: string, signal: AbortSignal): Promise<ForgePull | undefined> {
    return this.pullAt(`pulls/${encodeURIComponent(base)}/${encodeURIComponent(head)}`, signal);
  }

  async failingChecks(commit: string, signal: AbortSignal): Promise<{ checks: FailingCheck[]; isComplete: boolean }> {
    type Status = { status: string; context: string; description: string; target_url: string };
    // This has the newest status of each context, which for Actions is the workflow, the job and the event.
    const statuses = await unlessRefused(this.list<Status>(`commits/${commit}/status`, signal, 'statuses'), 403);
    const checks = (statuses ?? [])
      .filter(({ status }) => status === 'failure' || status === 'error')
      .map(({ context, description, target_url }) => ({
        name: context,
        output: async () => [description, target_url].filter(Boolean).join('\n'),
      }));
    return { checks, isComplete: statuses !== undefined };
  }

  async reviews(number: number, signal: AbortSignal): Promise<Review[]> {
    type Reply = ApiComment & { state: string; dismissed: boolean; official: boolean };
    return (await this.list<Reply>(`pulls/${number}/reviews`, signal)).flatMap((review) => {
      const verdict = review.dismissed ? 'dismissed' : VERDICTS[review.state];
      return verdict ? { ...commentOf(review), verdict, isByWriter: review.official } : [];
    });
  }

  async lineComments(number: number, review: number, signal: AbortSignal): Promise<LineComment[]> {
    type Reply = { path: string; position: number; diff_hunk: string; body: string };
    const comments = await this.client.get<Reply[]>(`pulls/${number}/reviews/${review}/comments`, signal);
    // Its `position` is 0 for a line that the change removes.
    return comments.map(({ path, position, diff_hunk, body }) => ({
      path,
      line: position || undefined,
      hunk: diff_hunk,
      body,
    }));
  }

  /** Only an administrator may ask for another's permission. Anyone may list the writers, but teams that only read are among them. */
  override async mayWrite(login: string, signal: AbortSignal): Promise<boolean | undefined> {
    const known = await super.mayWrite(login, signal);
    if (known !== undefined) return known;
    const assignees = await this.client.get<{ login: string }[]>('assignees', signal);
    if (!assignees.some((each) => each.login === login)) return false;
    if ((await this.repository(signal)).fullName.startsWith(`${login}/`)) return true;
    const asked = this.client.text(`collaborators/${encodeURIComponent(login)}`, signal);
    return unlessRefused(
      asked.then(() => true),
      403,
      404,
    );
  }

  /** Once the branch has been deleted, its `ref` is `refs/pull/N/head`. */
  protected branchOf({ label }: ApiPull['head']): string {
    return label;
  }
}
