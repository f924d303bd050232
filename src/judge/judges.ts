import { Author } from '../deliver/messages/author.ts';
import { projectWorld } from '../measure/measurer.ts';
import { landOf } from '../spec/land.ts';
import type { Journal } from '../state/journal/writer.ts';
import type { Committer } from '../sys/git/commit.ts';
import { CleanCheckout } from '../workspace/clean-checkout.ts';
import type { CheckoutSite } from '../workspace/workspace.ts';
import { Hooks } from './gates/hooks.ts';
import { Listings } from './listings.ts';
import { LocalProxy } from './test-runs.ts';

/** What the gates of one run share. */
export interface Judges {
  clean: CleanCheckout;
  listings: Listings;
  proxy: LocalProxy;
  author: Author;
  /** With `land.hooks`. */
  hooks?: Hooks;
}

export async function openJudges(
  site: CheckoutSite,
  committer: Committer,
  journal: Pick<Journal, 'id' | 'caveat'>,
): Promise<Judges> {
  const clean = new CleanCheckout(site);
  return {
    clean,
    listings: new Listings(clean),
    proxy: new LocalProxy(clean, projectWorld(site.current, site.runner), journal),
    author: await Author.open(site, committer, journal.id),
    hooks: landOf(site.current.loop.spec).hooks ? await Hooks.open(clean, site.template.project) : undefined,
  };
}
