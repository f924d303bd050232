import { Author } from '../deliver/messages/author.ts';
import { projectMeasurer } from '../measure/measurer.ts';
import { landOf } from '../spec/land.ts';
import type { Journal } from '../state/journal/writer.ts';
import type { Committer } from '../sys/git/commit.ts';
import { CleanCheckout } from '../workspace/clean-checkout.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { Hooks } from './gates/hooks.ts';
import { Listings } from './listings.ts';
import { TestRuns } from './test-runs.ts';

/** What the gates of one run share. */
export interface Judges {
  clean: CleanCheckout;
  listings: Listings;
  proxy: TestRuns;
  author: Author;
  /** With `land.hooks`. */
  hooks?: Hooks;
}

export async function openJudges(
  workspace: Workspace,
  committer: Committer,
  journal: Pick<Journal, 'id' | 'caveat'>,
): Promise<Judges> {
  const clean = new CleanCheckout(workspace);
  return {
    clean,
    listings: new Listings(clean),
    proxy: new TestRuns(clean, projectMeasurer(workspace.current, workspace.runner), journal),
    author: await Author.open(workspace, committer, journal.id),
    hooks: landOf(workspace.current.loop.spec).hooks ? await Hooks.open(clean, workspace.template.project) : undefined,
  };
}
