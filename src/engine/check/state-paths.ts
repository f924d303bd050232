import { posix } from 'node:path';
import type { Spec } from '../../spec/schema.ts';

/** The normalised paths of `mutable_state`, without those inside another listed folder. */
export function statePaths(spec: Spec): string[] {
  const paths = [...new Set(spec.runtime.mutable_state.map((path) => posix.normalize(path).replace(/\/$/, '')))];
  return paths.filter((path) => !paths.some((folder) => path.startsWith(`${folder}/`)));
}
