import type { GitHub } from './github.ts';
import { type PullRecord, parseRecord } from './record.ts';

/** The fields of GitHub's pull request that are used. */
export interface ApiPull {
  number: number;
  html_url: string;
  state: 'open' | 'closed';
  merged_at: string | null;
  body: string | null;
  head: { ref: string; repo: { id: number } | null };
  base: { ref: string; repo: { id: number } };
}

export interface Pull {
  number: number;
  url: string;
  state: 'open' | 'merged' | 'closed';
  /** Its branch, without the loop's prefix. */
  name: string;
  base: string;
  body: string;
  record: PullRecord;
}

/** Undefined for one that is not this loop's. Anyone can write a body, but only a member can push a branch to the repository. */
export function ownPull(
  { number, html_url, state, merged_at, body, head, base }: ApiPull,
  prefix: string,
  slug: string,
): Pull | undefined {
  if (head.repo?.id !== base.repo.id || !head.ref.startsWith(`${prefix}/`)) return undefined;
  const record = parseRecord(body ?? '') ?? { loop: slug, group: '', targets: [], repairs: [] };
  if (record.loop !== slug) return undefined;
  const name = head.ref.slice(prefix.length + 1);
  return { number, url: html_url, state: merged_at ? 'merged' : state, name, base: base.ref, body: body ?? '', record };
}

/** All that the loop has ever opened, oldest first. A search would be shorter, but its index lags, and a duplicate would follow. */
export function listOwnPulls(github: GitHub, prefix: string, slug: string, signal: AbortSignal): Promise<Pull[]> {
  const pick = (page: ApiPull[]): Pull[] => page.flatMap((pull) => ownPull(pull, prefix, slug) ?? []);
  return github.list('pulls?state=all&sort=created&direction=asc', pick, signal);
}
