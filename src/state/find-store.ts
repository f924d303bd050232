import { join } from 'node:path';
import { type LocateOptions, locateSpec, resolveRoot, searchUpwards, slugsIn } from '../spec/locate.ts';
import { readAnswersFile } from '../spec/read.ts';
import { chooseRepository, knownRepositories } from '../spec/repositories.ts';
import { UsageError } from '../sys/errors.ts';
import { namesIn } from '../sys/files/read.ts';
import { isObject } from '../sys/text/json.ts';
import { liveRun } from './lock-file.ts';
import { Store, storeOf } from './store.ts';

/** A `repeat` has runs and no spec. Left unnamed, it is meant if it is running, or if there is nothing else. */
function storeWithoutSpec(folder: string, name: string | undefined): Store | undefined {
  const slugs = slugsIn(folder);
  const names = namesIn(join(folder, '.loop')).filter((each) => !each.startsWith('.') && !slugs.includes(each));
  const stores = names.map((each) => new Store(folder, each));
  if (name !== undefined) return stores.find((store) => store.name === name);
  const running = stores.filter((store) => liveRun(store));
  const meant = running.length > 0 || slugs.length > 0 ? running : stores;
  if (meant.length === 0 || meant.length + slugs.length === 1) return meant[0];
  throw new UsageError(`Name the one that you mean: ${[...slugs, ...meant.map((store) => store.name)].join(', ')}.`);
}

/** It reads three fields of the spec, so a half-edited one can still be stopped. */
async function storeNamed(name?: string, options?: LocateOptions): Promise<Store> {
  for (const folder of searchUpwards(options).folders) {
    const withoutSpec = storeWithoutSpec(folder, name);
    if (withoutSpec) return withoutSpec;
  }
  const path = locateSpec(name, options);
  const { loop_slug, root = '.', runtime } = readAnswersFile(path);
  if (typeof loop_slug === 'string' && /^[a-z\d-]+$/.test(loop_slug) && typeof root === 'string') {
    return new Store(resolveRoot(path, root), loop_slug, {
      isWhole: isObject(runtime) && Boolean(runtime.repositories),
    });
  }
  return storeOf((await import('../spec/loop.ts')).loadLoop(name, { cwd: options?.cwd }));
}

/** The runs of the loop that LOOP names. */
export async function findStore(name?: string, options?: LocateOptions): Promise<Store> {
  const store = await storeNamed(name, options);
  if (options?.repo === undefined) return store;
  const { root, name: repository } = chooseRepository(knownRepositories(store.root, store.name), options.repo);
  return new Store(root, store.name, { repository });
}

/** Every loop of the project, by the name that commands take. */
export async function findAllStores(name: string | undefined, options?: LocateOptions): Promise<Map<string, Store>> {
  if (name !== undefined) throw new UsageError('Give either the name of a loop, or --all.');
  const slugs = searchUpwards(options)
    .folders.map(slugsIn)
    .find((found) => found.length > 0);
  if (!slugs)
    throw new UsageError('There is no loops/ folder with a spec here or above.\n  Make a loop with "create-loop".');
  return new Map(await Promise.all(slugs.map(async (slug) => [slug, await findStore(slug, options)] as const)));
}
