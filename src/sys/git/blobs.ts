import type { Git } from './git.ts';

export interface Blob {
  size: number;
  /** Absent if it is larger than was asked for. */
  bytes?: Buffer;
}

/** Reads many files' contents in two calls of git. An id that names no file is left out. */
export async function readBlobs(git: Git, ids: string[], maxBytes: number): Promise<Map<string, Blob>> {
  const ask = async (wanted: string[], mode: string): Promise<string> =>
    wanted.length === 0 ? '' : git.with({ input: `${wanted.join('\n')}\n`, encoding: 'latin1' }).run('cat-file', mode);
  const sizes = (await ask([...new Set(ids)], '--batch-check')).matchAll(/^(\w+) blob (\d+)$/gm);
  const blobs = new Map([...sizes].map(([, id = '', size]): [string, Blob] => [id, { size: Number(size) }]));

  const small = [...blobs].filter(([, { size }]) => size <= maxBytes);
  // One more line of output keeps the last file's own line end from being trimmed.
  const contents = await ask(small.length > 0 ? [...small.map(([id]) => id), 'HEAD^{none}'] : [], '--batch');
  let offset = 0;
  for (const [, blob] of small) {
    const start = contents.indexOf('\n', offset) + 1;
    blob.bytes = Buffer.from(contents.slice(start, start + blob.size), 'latin1');
    offset = start + blob.size + 1;
  }
  return blobs;
}
