import type * as z from 'zod';
import { asksAboutFailure } from '../../spec/migrate.ts';
import { choice, duration, wholeNumber } from '../../spec/primitives.ts';
import type { StepResult } from '../../state/checkpoint.ts';
import { grouped } from '../../sys/text/phrases.ts';
import type { StepContext } from './context.ts';
import type { FieldPath } from './kind.ts';
import { type Compiler, cel, type Runnable, stepList } from './kind.ts';
import { success, waitForAll } from './result.ts';
import { Scope } from './scope.ts';
import { type Description, ifGiven, type ListSteps, shown } from './wording.ts';

const MAX_ITERATIONS = 10_000;
export const MAX_AT_ONCE = 100;

export const bound = wholeNumber(1, MAX_ITERATIONS);
const LONG_LOOP = 1000;

export function warnIfLong(path: FieldPath, length: number, compiler: Compiler): void {
  if (length <= LONG_LOOP) return;
  compiler.warn(
    path,
    `has ${grouped(length)} items, which share one attempt, its timeout and its verdict. If each is a job of its own, list them in the discovery.`,
  );
}

export const atOnce = wholeNumber(1, MAX_AT_ONCE).default(1);

/** The fields that all four kinds of loop step share. */
export const LOOP_FIELDS = {
  do: stepList,
  delay: duration.optional(),
  skip_if: cel.optional(),
  break_if: cel.optional(),
  on_error: choice(['stop', 'continue']).optional(),
};

/** `lead` says how often, as in "3 times". */
export function describeLoop(
  lead: string,
  loop: z.input<z.ZodObject<typeof LOOP_FIELDS>> & { parallel?: number },
  list: ListSteps,
): Description {
  const { parallel = 1, delay, skip_if, break_if, on_error } = loop;
  const sentences = [
    `${lead}${parallel > 1 ? `, ${parallel} at once` : ''}${ifGiven(delay, `, ${delay} apart`)}, do the steps below.`,
    ifGiven(skip_if, `Skip one when ${shown(skip_if)}.`),
    ifGiven(break_if, `Stop after one when ${shown(break_if)}.`),
    on_error === 'continue' ? 'Carry on after a failure.' : '',
  ];
  return [sentences.filter(Boolean).join(' '), list(loop.do)];
}

type Test = (context: StepContext) => boolean;

export interface Body {
  run: Runnable;
  delay: number;
  skipIf?: Test;
  breakIf?: Test;
  continuesOnError: boolean;
}

interface LoopFields {
  do: unknown[];
  delay?: number;
  skip_if?: string;
  break_if?: string;
  on_error?: 'stop' | 'continue';
  if?: string;
}

/** Call it inside `compiler.scoped`. */
export function compileBody(kind: string, fields: LoopFields, compiler: Compiler): Body {
  const test = (key: 'skip_if' | 'break_if'): Test | undefined =>
    fields[key] === undefined ? undefined : compiler.condition([kind, key], fields[key]);
  if (asksAboutFailure(fields) && !fields.on_error)
    compiler.error(
      [kind],
      'asks about last.ok, but would stop at the first failure.\nAdd on_error: continue, or on_error: stop if that is meant.',
    );
  return {
    skipIf: test('skip_if'),
    run: compiler.steps([kind, 'do'], fields.do),
    breakIf: test('break_if'),
    delay: fields.delay ?? 0,
    continuesOnError: fields.on_error === 'continue',
  };
}

export interface IterationOptions {
  count: number;
  parallel?: number;
  /** Whether each iteration starts from the variables and the last value of the one before. If not, each has its own. */
  carriesState?: boolean;
  bind?(scope: Scope, index: number): void;
  /** Conditions that end the loop, tested before and after each iteration. */
  endsBefore?: Test;
  endsAfter?: Test;
}

export function iteration(context: StepContext, index: number, of: number, previous: unknown): StepContext {
  const iterations = `${context.iterations && `${context.iterations} › `}${index}/${of}`;
  return context.with({ iter: { index, previous }, position: `${context.position}#${index}`, iterations });
}

/** Runs a loop. `atBound` is the context that one more iteration would have had, if nothing but `count` ended it. */
export async function iterate(
  context: StepContext,
  body: Body,
  options: IterationOptions,
): Promise<{ result: StepResult; atBound?: StepContext }> {
  const { count, parallel = 1, carriesState } = options;
  const shared = new Scope(context.scope);
  const results: (StepResult | undefined)[] = [];
  let latest: StepResult | undefined;
  let started = 0;
  let isOver = false;

  function contextOf(index: number): StepContext {
    // In parallel, which iteration came before would depend on timing.
    const previous = latest && parallel === 1 ? (latest.ok ? latest.value : latest.detail) : '';
    const scope = carriesState ? shared : new Scope(context.scope);
    return Object.assign(iteration(context, index, count, previous), {
      scope,
      last: (carriesState && latest) || context.last,
    });
  }

  async function runIterations(): Promise<void> {
    for (let isFirst = true; !isOver && started < count; ) {
      const index = ++started;
      const own = contextOf(index);
      options.bind?.(own.scope, index);
      if (options.endsBefore?.(own)) isOver = true;
      if (isOver || body.skipIf?.(own)) continue;
      if (!isFirst) await own.pause(body.delay);
      // A parallel iteration may have ended the loop during the delay.
      if (isOver) return;
      isFirst = false;
      const last = await body.run(own);
      latest = results[index - 1] = last;
      const after = own.with({ last });
      if ((!last.ok && !body.continuesOnError) || body.breakIf?.(after) || options.endsAfter?.(after)) isOver = true;
    }
  }

  const endAll = (error: unknown): never => {
    isOver = true;
    throw error;
  };
  await waitForAll(Array.from({ length: Math.min(parallel, count) }, () => runIterations().catch(endAll)));
  if (carriesState) context.scope.adopt(shared, context.scope, { onlyKnown: true });

  const ran = results.filter((result) => result !== undefined);
  const failed = body.continuesOnError ? undefined : ran.find(({ ok }) => !ok);
  const values = ran.map(({ ok, value }) => (ok ? value : null));
  return {
    result: failed ? { ...failed, value: values } : success(values),
    atBound: isOver ? undefined : contextOf(count + 1),
  };
}
