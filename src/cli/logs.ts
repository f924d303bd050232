import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { logLines } from '../report/logs.ts';
import { findStore } from '../state/find-store.ts';
import { codeOf, EXIT } from '../sys/errors.ts';
import { mayBeId } from './loop-before-id.ts';

export default async function logs(
  first: string | undefined,
  second: string | undefined,
  flags: { follow?: boolean; repo?: string },
): Promise<number> {
  const { store, id } = await findStore(first, flags).then(
    (store) => ({ store, id: second }),
    async (error: unknown) => {
      if (second !== undefined || !mayBeId(first, error)) throw error;
      return { store: await findStore(undefined, flags), id: first };
    },
  );
  const lines = Readable.from(logLines(store, { id, ...flags })).map((line) => `${line}\n`);
  await pipeline(lines, process.stdout, { end: false }).catch((error) => {
    if (codeOf(error) !== 'EPIPE') throw error;
  });
  return EXIT.done;
}
