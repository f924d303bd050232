import { locateSpec, resolveRoot } from '../spec/locate.ts';
import { readAnswersFile } from '../spec/read.ts';
import { Store } from './record/store.ts';

/** The runs of the loop that LOOP names. It reads two fields of the spec, so a half-edited one can still be stopped. */
export async function findStore(name?: string): Promise<Store> {
  const path = locateSpec(name);
  const { loop_slug, root = '.' } = readAnswersFile(path);
  if (typeof loop_slug === 'string' && /^[a-z\d-]+$/.test(loop_slug) && typeof root === 'string') {
    return new Store(resolveRoot(path, root), loop_slug);
  }
  const loop = (await import('../spec/loop.ts')).loadLoop(name);
  return new Store(loop.root, loop.spec.loop_slug);
}
