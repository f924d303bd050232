import { basename, dirname, join, relative } from 'node:path';
import { lacksWorker } from '../../spec/defaults.ts';
import { LOOPS_FOLDER, SPEC_SUFFIX } from '../../spec/locate.ts';
import type { Loop } from '../../spec/loop.ts';
import { shellQuote } from '../../sys/text/phrases.ts';

/**
 * A path relative to the loop's root, quoted for a shell. `./` keeps it from being read as a flag or looked up on PATH.
 */
export function typedPath({ root }: Loop, path: string): string {
  const fromRoot = relative(root, path);
  return shellQuote(fromRoot.startsWith('-') || !fromRoot.includes('/') ? `./${fromRoot}` : fromRoot);
}

/** The LOOP argument to use in the loop's root: the slug if the spec is in `loops/`, else the spec's path. */
export function loopArgument(loop: Loop): string {
  const { specPath, root } = loop;
  const isFoundBySlug = dirname(specPath) === join(root, LOOPS_FOLDER) && specPath.endsWith(SPEC_SUFFIX);
  return isFoundBySlug ? shellQuote(basename(specPath, SPEC_SUFFIX)) : typedPath(loop, specPath);
}

/** The command that starts the loop, with a placeholder for a worker that the spec leaves open. */
export function runCommandFor(loop: Loop): string {
  return `create-loop run ${loopArgument(loop)}${lacksWorker(loop.spec) ? " --worker 'COMMAND'" : ''}`;
}
