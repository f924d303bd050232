import { realpathSync } from 'node:fs';
import { UsageError } from '../errors.ts';
import { namesIn } from '../files/read.ts';
import { Store } from '../journal/store.ts';
import { listSlugs, locateSpec, resolveRoot } from '../spec/locate.ts';
import { readAnswersFile } from '../spec/read.ts';
import { liveRun } from './control/lock-file.ts';

/** A `repeat` has runs and no spec. Left unnamed, it is meant if it is running, or if there is nothing else. */
function storeWithoutSpec(name: string | undefined): Store | undefined {
  const slugs = listSlugs();
  const names = namesIn('.loop').filter((each) => !each.startsWith('.') && !slugs.includes(each));
  const stores = names.map((each) => new Store(realpathSync('.'), each));
  if (name !== undefined) return stores.find((store) => store.name === name);
  const running = stores.filter((store) => liveRun(store));
  const meant = running.length > 0 || slugs.length > 0 ? running : stores;
  if (meant.length === 0 || meant.length + slugs.length === 1) return meant[0];
  throw new UsageError(`Name the one that you mean: ${[...slugs, ...meant.map((store) => store.name)].join(', ')}.`);
}

/** The runs of the loop that LOOP names. It reads two fields of the spec, so a half-edited one can still be stopped. */
export async function findStore(name?: string): Promise<Store> {
  const withoutSpec = storeWithoutSpec(name);
  if (withoutSpec) return withoutSpec;
  const path = locateSpec(name);
  const { loop_slug, root = '.' } = readAnswersFile(path);
  if (typeof loop_slug === 'string' && /^[a-z\d-]+$/.test(loop_slug) && typeof root === 'string') {
    return new Store(resolveRoot(path, root), loop_slug);
  }
  const loop = (await import('../spec/loop.ts')).loadLoop(name);
  return new Store(loop.root, loop.spec.loop_slug);
}
