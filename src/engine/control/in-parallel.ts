import pMap from 'p-map';
import type { Controls } from './controls.ts';

/** Works through `items`, `concurrency` at a time. An error ends the others, and is thrown once they have ended. */
export async function inParallel<Item>(
  controls: Controls,
  concurrency: number,
  items: Iterable<Item> | AsyncIterable<Item>,
  work: (item: Item) => Promise<void>,
): Promise<void> {
  const guarded = async (item: Item): Promise<void> => {
    if (!controls.signal.aborted) await work(item).catch((error) => controls.abort(error));
  };
  await pMap(items, guarded, { concurrency });
  controls.signal.throwIfAborted();
}
