import type { Committer } from '../git/commit.ts';
import type { Journal } from '../journal/writer.ts';
import { landOf } from '../spec/land.ts';
import { CleanCheckout } from './checkout/clean-checkout.ts';
import type { CheckoutSite } from './checkout/site.ts';
import { Hooks } from './gates/hooks.ts';
import { Listings } from './listings.ts';
import { LocalProxy } from './local-proxy.ts';
import { Author } from './messages/author.ts';
import { projectWorld } from './world.ts';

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
