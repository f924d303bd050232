import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { UsageError } from '../errors.ts';
import { didYouMean } from '../text/phrases.ts';

export const LOOPS_FOLDER = 'loops';
export const SPEC_SUFFIX = '.loop.yaml';

export function listSlugs(): string[] {
  if (!statSync(LOOPS_FOLDER, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(LOOPS_FOLDER)
    .filter((name) => name.endsWith(SPEC_SUFFIX))
    .map((name) => name.slice(0, -SPEC_SUFFIX.length))
    .sort();
}

/** The spec that LOOP names: a slug in `loops/`, a path, or nothing when there is only one loop. */
export function locateSpec(loop?: string): string {
  const slugs = listSlugs();
  const slug = loop ?? (slugs.length === 1 ? slugs[0] : undefined);
  if (slug && slugs.includes(slug)) return join(LOOPS_FOLDER, slug + SPEC_SUFFIX);
  if (loop && existsSync(loop)) return loop;

  const known = slugs.length
    ? `The loops in ${LOOPS_FOLDER}/ are: ${slugs.join(', ')}.`
    : `There is no loop in ${LOOPS_FOLDER}/. Run create-loop to make one, or give a spec's path.`;
  if (loop) throw new UsageError(`"${loop}" is neither a loop nor a file.${didYouMean(loop, slugs)} ${known}`);
  throw new UsageError(slugs.length ? `Name the loop that you mean. ${known}` : known);
}

/** The real path of the folder that a spec's `root` names. */
export function resolveRoot(specPath: string, root: string): string {
  const folder = resolve(dirname(realpathSync(specPath)), root);
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return realpathSync(folder);
  throw new UsageError(`${specPath}: root: ${folder} is not a folder. Set root to the project, relative to the spec.`);
}
