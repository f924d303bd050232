import { posix } from 'node:path';
import type { Spec } from '../spec/schema.ts';

/** `mutable_state` in one spelling, without what a listed folder already holds. */
export function statePaths(spec: Spec): string[] {
  const paths = [...new Set(spec.runtime.mutable_state.map((path) => posix.normalize(path).replace(/\/$/, '')))];
  return paths.filter((path) => !paths.some((folder) => path.startsWith(`${folder}/`)));
}
