import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '../client.ts';
import type { FailingCheck, Forge, ForgePull, LineComment, Review } from '../forge.ts';
import { unlessRefused } from '../forge.ts';
import type { Access } from '../location.ts';
import { type ApiComment, type ApiPull, commentOf, RestForge } from '../rest.ts';
import { type CheckRun, failureIn, newestRuns, type WorkflowRun } from './checks.ts';

/** GitHub asks for a second between requests that write. */
const WRITE_GAP_MS = 1000;
const FAILING = ['failure', 'timed_out', 'startup_failure', 'error'];
const VERDICTS: Record<string, Review['verdict']> = {
  APPROVED: 'approves',
  CHANGES_REQUESTED: 'requests_changes',
  DISMISSED: 'dismissed',
  COMMENTED: 'comments',
};

function advise(status: number, body: string): string | undefined {
  if (/not permitted to create/.test(body))
    return 'Turn on "Allow GitHub Actions to create and approve pull requests" in the settings of the repository.';
  if (![401, 403, 404].includes(status)) return undefined;
  return 'Check with "gh auth status" that the login may read the repository and write its pull requests.';
}

export class GitHub extends RestForge implements Forge {
  protected readonly fullPage = { per_page: 100 };
  #lastWriteAt = 0;

  constructor({ apiUrl, fullName, token }: Access, onWait: (text: string) => void) {
    super(new Client({ name: 'GitHub', url: `${apiUrl}/repos/${fullName}`, token, advise, onWait }));
  }

  pulls(signal: AbortSignal): AsyncIterable<ForgePull[]> {
    return this.pullPages({ sort: 'updated', direction: 'desc' }, signal);
  }

  async pullFrom(head: string, _: string, signal: AbortSignal): Promise<ForgePull | undefined> {
    // The owner is asked for, since the repository may have been transferred.
    const [owner] = (await this.repository(signal)).fullName.split('/');
    for await (const page of this.pullPages({ head: `${owner}:${head}` }, signal)) {
      const found = page.find((pull) => pull.head === head);
      if (found) return found;
    }
    // This is not served from the index that the list is.
    const path = `commits/${encodeURIComponent(head)}/pulls`;
    const ofCommit = await unlessRefused(this.list<ApiPull>(path, signal), 404, 409, 422);
    return ofCommit?.map(this.pullOf).find((pull) => pull.head === head);
  }

  async failingChecks(commit: string, signal: AbortSignal): Promise<{ checks: FailingCheck[]; isComplete: boolean }> {
    type Status = { state: string; context: string; description: string | null };
    const runs = await unlessRefused(this.list<CheckRun>(`commits/${commit}/check-runs`, signal, 'check_runs'), 403);
    const statuses = await unlessRefused(this.list<Status>(`commits/${commit}/status`, signal, 'statuses'), 403);
    const hasFailed = ({ conclusion }: CheckRun): boolean => FAILING.includes(conclusion ?? '');
    const newest = runs?.some(hasFailed) ? newestRuns(runs, await this.#workflowRuns(commit, signal)) : [];
    const checks = [
      ...newest.filter(hasFailed).map((run) => ({ name: run.name, output: () => this.#outputOf(run, signal) })),
      ...(statuses ?? [])
        .filter(({ state }) => FAILING.includes(state))
        .map(({ context, description }) => ({ name: context, output: async () => description ?? '' })),
    ];
    return { checks, isComplete: Boolean(runs && statuses) };
  }

  async reviews(number: number, signal: AbortSignal): Promise<Review[]> {
    return (await this.list<ApiComment & { state: string }>(`pulls/${number}/reviews`, signal)).flatMap((review) => {
      const verdict = VERDICTS[review.state];
      return verdict ? { ...commentOf(review), verdict } : [];
    });
  }

  async lineComments(number: number, review: number, signal: AbortSignal): Promise<LineComment[]> {
    type Reply = { path: string; line?: number | null; diff_hunk?: string; body: string };
    const comments = await this.list<Reply>(`pulls/${number}/reviews/${review}/comments`, signal);
    // Its `position` counts lines of the diff, and not of the file.
    return comments.map(({ path, line, diff_hunk, body }) => ({
      path,
      line: line ?? undefined,
      hunk: diff_hunk,
      body,
    }));
  }

  protected branchOf({ ref }: ApiPull['head']): string {
    return ref;
  }

  protected override async write<Reply>(
    method: 'POST' | 'PATCH',
    path: string,
    fields: object,
    signal: AbortSignal,
  ): Promise<Reply> {
    await sleep(Math.max(0, this.#lastWriteAt + WRITE_GAP_MS - Date.now()), undefined, { signal });
    return super.write<Reply>(method, path, fields, signal).finally(() => {
      this.#lastWriteAt = Date.now();
    });
  }

  async #workflowRuns(commit: string, signal: AbortSignal): Promise<WorkflowRun[]> {
    const query = { head_sha: commit, ...this.fullPage };
    return (
      (await unlessRefused(this.client.list<WorkflowRun>('actions/runs', query, signal, 'workflow_runs'), 403, 404)) ??
      []
    );
  }

  /** The worker has no token with which to fetch a log. */
  async #outputOf({ id, app, output }: CheckRun, signal: AbortSignal): Promise<string> {
    const log =
      app?.slug === 'github-actions' &&
      (await unlessRefused(this.client.text(`actions/jobs/${id}/logs`, signal), 403, 404, 410));
    return [output?.title, output?.summary, log && failureIn(log)].filter(Boolean).join('\n');
  }
}
