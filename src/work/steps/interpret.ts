import { existsSync, rmSync } from 'node:fs';
import { setImmediate as yieldToEvents } from 'node:timers/promises';
import type { StepResult } from '../../state/checkpoint.ts';
import { withDeadline } from '../../sys/processes/timers.ts';
import { withResultFile } from '../result-file.ts';
import type { StepContext } from './context.ts';
import type { Runnable } from './kind.ts';
import { EndAttempt, failure, StepFailure } from './result.ts';

const MAX_JUMPS = 1000;

export interface Step {
  label: string;
  /** A hash of this step and all earlier ones. A saved result is reused only if the hash matches. */
  fingerprint: string;
  run: Runnable;
  /** A step with no nested steps. Only these have effects, so only these are journalled. */
  isLeaf: boolean;
  id?: string;
  save?: string;
  timeout?: number;
  /** The index of the sibling to go to after a failure. */
  onFail?: number;
  /** The same after a success. The length of the list ends it. */
  onOk?: number;
}

let stepsStarted = 0;

/** A step may report through LOOP_RESULT_FILE as a worker does, and that takes effect at once. */
function withReport({ stage }: StepContext, result: StepResult): StepResult {
  const { resultFile } = stage.files;
  if (!existsSync(resultFile)) return result;
  const report = withResultFile({ outcome: 'finished' }, resultFile, stage.attempt.runner.secrets);
  rmSync(resultFile, { recursive: true, force: true });
  if (report.outcome === 'finished') return result;
  if (report.outcome !== 'failed') throw new EndAttempt(report);
  return failure(
    report.symptom ?? result.symptom ?? 'reported a failure',
    report.reason ?? result.detail,
    result.value,
  );
}

/** Undefined if it ran out of time. */
async function runInTime({ run, timeout }: Step, context: StepContext): Promise<StepResult | undefined> {
  try {
    if (timeout === undefined) return await run(context);
    return await withDeadline(timeout, context.signal, (signal) => run(context.with({ signal })));
  } catch (error) {
    if (error instanceof StepFailure) return error.result;
    throw error;
  }
}

async function runStep(step: Step, context: StepContext): Promise<StepResult> {
  // Steps that are only replayed or skipped never wait, and would block signal handlers and timers.
  if (++stepsStarted % 1024 === 0) await yieldToEvents();
  context.signal.throwIfAborted();
  const recalled = context.recall();
  if (recalled) return recalled;
  if (!step.isLeaf) return (await runInTime(step, context)) ?? context.checkpoint(failure('timeout'));

  return context.stage.atBoundary(async () => {
    context.stage.attempt.reached(`${step.label} ${context.iterations}`.trim());
    return context.checkpoint(withReport(context, (await runInTime(step, context)) ?? failure('timeout')));
  });
}

/**
 * Runs a list of steps, which ends at the first failure that has no `on_fail`. To resume is to run it again from the
 * top: journalled results are returned at once, and so rebuild every variable and repeat every decision.
 */
export async function runList(steps: Step[], outer: StepContext): Promise<StepResult> {
  let { last, iter, position } = outer;
  let jumps = 0;
  for (let index = 0; ; ) {
    const step = steps[index];
    if (!step) return last;
    last = await runStep(step, outer.with({ step, last, iter, position }));
    if (step.save) outer.scope.set(step.save, last.value);
    if (step.id && last.conversation) outer.scope.conversations.set(step.id, last.conversation);
    const next = last.ok ? step.onOk : step.onFail;
    if (next === undefined && !last.ok) return last;
    if (next === undefined) {
      index++;
      continue;
    }
    if (++jumps > MAX_JUMPS)
      return failure(`${step.label} ${last.ok ? 'is still repeating' : 'still fails'} after 1,000 jumps`, last.detail);
    index = next;
    if (!last.ok) iter = { ...iter, previous: last.detail };
    position = `${outer.position}>${jumps}.${step.fingerprint}`;
  }
}
