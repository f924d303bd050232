import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { logLines } from '../report/logs.ts';
import { findStore } from '../state/find-store.ts';
import { codeOf, EXIT } from '../sys/errors.ts';

export default async function logs(
  name: string | undefined,
  id: string | undefined,
  flags: { follow?: boolean },
): Promise<number> {
  const lines = Readable.from(logLines(await findStore(name), { id, ...flags })).map((line) => `${line}\n`);
  await pipeline(lines, process.stdout, { end: false }).catch((error) => {
    if (codeOf(error) !== 'EPIPE') throw error;
  });
  return EXIT.done;
}
