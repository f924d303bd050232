import { realpathSync } from 'node:fs';
import { UsageError } from '../sys/errors.ts';
import { type IsolationDefault, withDefaultIsolation } from './isolation.ts';
import { type LocateOptions, locateSpec, resolveRoot } from './locate.ts';
import { formatProblems, type Problem } from './problems.ts';
import { readAnswersFile } from './read.ts';
import { type LoopRepository, narrowed } from './repositories.ts';
import { type Resolution, resolveAnswers } from './resolve.ts';
import type { Answers, Spec } from './schema.ts';

/** A spec and its place on disk. */
export interface Loop {
  spec: Spec;
  /** The spec as written, before lists, durations and defaults were put into one shape. */
  answers: Answers;
  /** Absolute. The doc and the driver are beside it. */
  specPath: string;
  /** Absolute, with links resolved. Every command runs here. */
  root: string;
  /** Set if the spec names no `isolation`. */
  isolationDefault?: IsolationDefault;
  /** With `runtime.repositories`: the one that it is narrowed to, whose top is then `root`. */
  repository?: LoopRepository;
}

/** The problems that keep answers from being a spec: the errors, then the open questions. */
export function blockingProblems({ errors, openQuestions }: Resolution): Problem[] {
  return [...errors, ...openQuestions.map(({ field, question }) => ({ field, message: `is missing. ${question}` }))];
}

/** Reads the loop that a slug or a path names. With no argument, the only loop in the nearest `loops/`. */
export function loadLoop(name?: string, options?: LocateOptions): Loop {
  const path = locateSpec(name, options);
  const resolution = resolveAnswers(readAnswersFile(path));
  const { spec, answers } = resolution;
  if (!spec) throw new UsageError(formatProblems(path, blockingProblems(resolution)));
  const root = resolveRoot(path, spec.root);
  return narrowed<Loop>(withDefaultIsolation({ spec, answers, specPath: realpathSync(path), root }), options);
}

/** The loop as it is now. A replan replaces it. */
export interface CurrentLoop {
  readonly loop: Loop;
}
