import type { Client } from './client.ts';
import type { Comment, ForgePull, ForgeRepository, PullText } from './forge.ts';
import { ForgeRefusal, unlessRefused } from './forge.ts';

// Gitea's API is modelled on GitHub's. These are the fields and the calls that are the same in both.

export interface ApiPull {
  number: number;
  html_url: string;
  state: 'open' | 'closed';
  title: string;
  body: string | null;
  created_at: string;
  updated_at: string;
  merged_at: string | null;
  head: { ref: string; label: string; repo: { id: number } | null };
  base: { ref: string; repo: { id: number } };
}

export interface ApiComment {
  id: number;
  body: string | null;
  user: { login: string } | null;
}

interface ApiRepository {
  full_name: string;
  default_branch: string;
  archived?: boolean;
  has_pull_requests?: boolean;
  permissions?: { push: boolean; pull: boolean };
}

export const commentOf = ({ id, body, user }: ApiComment): Comment => ({ id, author: user?.login, body: body ?? '' });

function obstacleIn({ full_name, archived, has_pull_requests, permissions }: ApiRepository): string | undefined {
  if (archived) return `${full_name} is archived, so it takes no pull request.`;
  if (has_pull_requests === false) return `${full_name} has pull requests turned off.`;
  // A workflow's token is shown with no permission at all, whatever it may do.
  return permissions?.pull && !permissions.push ? `This login cannot push to ${full_name}.` : undefined;
}

export abstract class RestForge {
  protected readonly client: Client;
  /** The query that asks for the largest page. */
  protected abstract readonly fullPage: Record<string, number>;

  constructor(client: Client) {
    this.client = client;
  }

  protected abstract branchOf(head: ApiPull['head']): string;

  protected readonly pullOf = (pull: ApiPull): ForgePull => ({
    number: pull.number,
    url: pull.html_url,
    state: pull.merged_at ? 'merged' : pull.state,
    title: pull.title,
    body: pull.body ?? '',
    head: pull.head.repo?.id === pull.base.repo.id ? this.branchOf(pull.head) : undefined,
    base: pull.base.ref,
    createdAt: Date.parse(pull.created_at),
    updatedAt: Date.parse(pull.updated_at),
  });

  async repository(signal: AbortSignal): Promise<ForgeRepository> {
    const reply = await this.client.get<ApiRepository>('', signal);
    return { fullName: reply.full_name, defaultBranch: reply.default_branch, obstacle: obstacleIn(reply) };
  }

  pull(number: number, signal: AbortSignal): Promise<ForgePull | undefined> {
    return this.pullAt(`pulls/${number}`, signal);
  }

  async open(fields: PullText & { head: string; base: string }, signal: AbortSignal): Promise<ForgePull | undefined> {
    try {
      return this.pullOf(await this.write<ApiPull>('POST', 'pulls', fields, signal));
    } catch (error) {
      if (error instanceof ForgeRefusal && /pull request already exists/i.test(error.message)) return undefined;
      throw error;
    }
  }

  async edit(
    number: number,
    fields: Partial<PullText> & { state?: 'closed' },
    signal: AbortSignal,
  ): Promise<ForgePull> {
    return this.pullOf(await this.write<ApiPull>('PATCH', `pulls/${number}`, fields, signal));
  }

  async comments(number: number, signal: AbortSignal): Promise<Comment[]> {
    return (await this.list<ApiComment>(`issues/${number}/comments`, signal)).map(commentOf);
  }

  async mayWrite(login: string, signal: AbortSignal): Promise<boolean | undefined> {
    const path = `collaborators/${encodeURIComponent(login)}/permission`;
    const asked = unlessRefused(this.client.get<{ permission: string }>(path, signal), 404);
    return unlessRefused(
      asked.then((access) => ['owner', 'admin', 'write'].includes(access?.permission ?? '')),
      403,
    );
  }

  protected pullAt(path: string, signal: AbortSignal): Promise<ForgePull | undefined> {
    return unlessRefused(this.client.get<ApiPull>(path, signal).then(this.pullOf), 404);
  }

  protected async *pullPages(query: Record<string, string>, signal: AbortSignal): AsyncGenerator<ForgePull[]> {
    for await (const page of this.client.pages<ApiPull>('pulls', { state: 'all', ...query, ...this.fullPage }, signal))
      yield page.map(this.pullOf);
  }

  protected list<Item>(path: string, signal: AbortSignal, key?: string): Promise<Item[]> {
    return this.client.list<Item>(path, this.fullPage, signal, key);
  }

  protected write<Reply>(method: 'POST' | 'PATCH', path: string, fields: object, signal: AbortSignal): Promise<Reply> {
    return this.client.write<Reply>(method, path, fields, signal);
  }
}
