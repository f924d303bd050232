import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readJsonFile } from '../sys/files/read.ts';
import { hasFormat } from './formats.ts';
import { landingKeyIn } from './land.ts';
import type { Answers, Spec } from './schema.ts';

/** What a spec that names no `isolation` gets. Without `isolation`, the first round with targets has yet to decide. */
export interface IsolationDefault {
  isolation?: 'worktree' | 'none';
  why: string;
}

interface Placed {
  spec: Spec;
  answers: Answers;
  root: string;
}

/** Where the loop's state keeps what the first round decided. */
export const decisionPath = ({ root, spec }: Placed): string => join(root, '.loop', spec.loop_slug, 'isolation.json');

function isInRepository(folder: string): boolean {
  return existsSync(join(folder, '.git')) || (folder !== dirname(folder) && isInRepository(dirname(folder)));
}

function defaultFor(loop: Placed, readsState: boolean): IsolationDefault {
  const key = landingKeyIn(loop.answers.runtime ?? {});
  if (key) return { isolation: 'worktree', why: `runtime.${key} is set` };
  if (loop.spec.runtime.safe_to_repeat === false) return { isolation: 'none', why: 'runtime.safe_to_repeat is false' };
  if (!isInRepository(loop.root)) return { isolation: 'none', why: 'the project is not in a git repository' };
  if (hasFormat(loop.spec)) return { isolation: 'worktree', why: 'discovery has a format' };
  if (loop.spec.runtime.sandbox === 'required') return { isolation: 'worktree', why: 'runtime.sandbox is required' };
  const decided = readsState ? readJsonFile<IsolationDefault>(decisionPath(loop)) : undefined;
  return decided ?? { why: 'worktree if the first targets name tracked files, and otherwise none' };
}

/** Fills in an `isolation` that was left out. What is committed, such as the doc, must not depend on the loop's state. */
export function withDefaultIsolation<Given extends Placed>(
  loop: Given,
  { readsState = true } = {},
): Given & { isolationDefault?: IsolationDefault } {
  if (loop.answers.runtime?.isolation) return { ...loop, isolationDefault: undefined };
  return withIsolation(loop, defaultFor(loop, readsState));
}

export function withIsolation<Given extends Placed>(
  loop: Given,
  isolationDefault: IsolationDefault,
): Given & { isolationDefault: IsolationDefault } {
  const runtime = { ...loop.spec.runtime, isolation: isolationDefault.isolation ?? 'none' };
  return { ...loop, spec: { ...loop.spec, runtime }, isolationDefault };
}

export const isUndecided = ({ isolationDefault }: { isolationDefault?: IsolationDefault }): boolean =>
  isolationDefault !== undefined && !isolationDefault.isolation;

/** For what cannot wait for the first targets, and does no harm if they decide otherwise. */
export function assumingCheckouts<Given extends Placed>(loop: Given): Given {
  if (!isUndecided(withDefaultIsolation(loop, { readsState: false }))) return loop;
  return withIsolation(loop, { isolation: 'worktree', why: 'its first targets may name tracked files' });
}

export const describeIsolation = ({ isolation, why }: IsolationDefault): string =>
  isolation ? `isolation: ${isolation}, since ${why}` : `isolation: ${why}`;
