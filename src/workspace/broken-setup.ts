import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Loop } from '../spec/loop.ts';
import { LoopError } from '../sys/errors.ts';
import { DEPENDENCY_FOLDERS, isVirtualenv } from './copy.ts';

const MAX_SUGGESTED = 5;
const DEPENDENCIES = /^(node_modules|vendor|dist|build|\.env(\..*)?)$/;

/** A checkout lacks what the loop's commands need. No target is to blame, and none would fare better. */
export class BrokenSetup extends LoopError {
  /** What went wrong, without the advice. */
  readonly problem: string;
  /** The commit that no checkout could be made of, if that was the problem. */
  commit?: string;

  constructor(problem: string, advice: string) {
    super(`Broken set-up: ${problem.trimEnd()}\n${advice}`);
    this.problem = problem;
  }
}

/** The line to add to the spec, given the project's untracked paths, relative to the root, that a checkout lacks. */
export function copyAdvice({ root, spec }: Loop, missing: string[], problem: string): string {
  const isLikely = (path: string): boolean =>
    DEPENDENCIES.test(basename(path)) || isVirtualenv(join(root, path)) || problem.includes(path);
  const candidates = missing.filter((path) => !/(^|\/)(\.loop|\.audit|loops)(\/|$)/.test(path));
  const likely = candidates.some(isLikely) ? candidates.filter(isLikely) : candidates;
  const names = [...new Set(likely.map((path) => (DEPENDENCIES.test(basename(path)) ? basename(path) : path)))].slice(
    0,
    MAX_SUGGESTED,
  );
  const start = 'A checkout holds only what is committed, and what runtime.copy and runtime.setup add.';
  if (names.length === 0) return `${start} Commit what the commands need, or have it made, as in:\n  setup: npm ci`;
  // Naming `copy` ends its default, so the advice keeps what that brought.
  const byDefault = spec.runtime.setup ? [] : DEPENDENCY_FOLDERS.filter((name) => existsSync(join(root, name)));
  const globs = [...new Set([...(spec.runtime.copy ?? byDefault), ...names])].map((glob) =>
    /^[\w./][\w./-]*$/.test(glob) ? glob : JSON.stringify(glob),
  );
  return `${start} To bring in what the project has, put this under runtime:\n  copy: [${globs.join(', ')}]`;
}
