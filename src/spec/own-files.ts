import { dirname, join, relative } from 'node:path';
import { matching } from '../sys/files/globs.ts';
import type { Loop } from './loop.ts';

export const docPathOf = ({ specPath, spec }: Loop): string => join(dirname(specPath), `${spec.loop_slug}.md`);

export const driverPathOf = ({ specPath, spec }: Loop): string =>
  join(dirname(specPath), `${spec.loop_slug}-driver.sh`);

/** The spec, the doc and the driver, relative to the root. */
export function ownFiles(loop: Loop): string[] {
  return [loop.specPath, docPathOf(loop), driverPathOf(loop)].map((path) => relative(loop.root, path));
}

export function protectedAmong(files: string[], loop: Loop): string[] {
  const own = ownFiles(loop);
  return [...new Set([...files.filter((file) => own.includes(file)), ...matching(files, loop.spec.runtime.protect)])];
}
