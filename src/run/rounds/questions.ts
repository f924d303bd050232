import pLimit from 'p-limit';
import { LoopError } from '../../errors.ts';
import { withAttemptFiles } from '../../exec/attempt-files.ts';
import type { AttemptResult } from '../../exec/attempt-result.ts';
import { captureTail } from '../../exec/capture.ts';
import type { CommandResult, Variables } from '../../exec/command.ts';
import { EXIT_INFRA, resultFromExit } from '../../exec/symptom.ts';
import type { Assignment } from '../../journal/attempt.ts';
import { MAX_LOCAL_PARALLEL } from '../../spec/runtime.ts';
import type { Blocker } from '../../spec/schema.ts';
import type { Target } from '../../targets/identity.ts';
import { indent, lastLines, oneLine } from '../../text/phrases.ts';
import { TIMED_OUT } from '../../workers/supervise.ts';
import type { Run } from './run.ts';

/** A fleet may have thousands of attempts under way, but these commands all run on this machine. */
const whenThereIsRoom = pLimit(MAX_LOCAL_PARALLEL);

export function assignmentFor(run: Run, target: Target, evidence = ''): Assignment {
  const { state } = run.journal;
  const tries = state.targets.get(target.id)?.number || run.ledger.standings.of(target.id).failures.length + 1;
  const { writeMode } = run.settings;
  return {
    target,
    round: Math.max(1, state.round.number),
    number: tries,
    writeMode,
    stateFile: run.stateFile,
    evidence,
    waived: run.ledger.standings.of(target.id).waived ?? [],
  };
}

/** Runs one of the spec's per-target commands in the root. */
export function ask(
  run: Run,
  command: string,
  assignment: Assignment,
  { env = {}, signal = run.controls.signal }: { env?: Variables; signal?: AbortSignal } = {},
): Promise<CommandResult & { output: string }> {
  const { root, spec } = run.loop;
  return whenThereIsRoom(() =>
    withAttemptFiles(assignment, (desk) =>
      captureTail(command, { cwd: root, env: { ...desk.env, ...env }, timeoutMs: spec.runtime.timeout, signal }),
    ),
  );
}

/** A yes-or-no command. Undefined when it could not tell, which is never taken for "no". */
async function holds(run: Run, field: string, command: string, target: Target): Promise<boolean | undefined> {
  const { exitCode, timedOut, output } = await ask(run, command, assignmentFor(run, target));
  if (exitCode === 126 || exitCode === 127) {
    throw new LoopError(
      `${field} did not start: ${oneLine(command)}\n${indent(lastLines(output, 5))}\n  Fix it in the spec.`,
    );
  }
  return timedOut || exitCode === EXIT_INFRA ? undefined : exitCode === 0;
}

export async function isPending(run: Run, target: Target): Promise<boolean> {
  const { pending } = run.loop.spec.runtime;
  return pending !== undefined && (await holds(run, 'runtime.pending', pending, target)) !== false;
}

/** The first blocker whose `when` holds. */
export async function findBlocker(run: Run, target: Target): Promise<Blocker | 'unknown' | undefined> {
  for (const blocker of run.loop.spec.human_only_blockers) {
    const answer = blocker.when !== undefined && (await holds(run, 'A blocker\'s "when"', blocker.when, target));
    if (answer !== false) return answer ? blocker : 'unknown';
  }
  return undefined;
}

/** Undefined if the spec has no `verify`. */
export async function verify(run: Run, target: Target): Promise<(AttemptResult & { output: string }) | undefined> {
  const command = run.loop.spec.runtime.verify;
  if (command === undefined) return undefined;
  const { exitCode, timedOut, output } = await ask(run, command, assignmentFor(run, target));
  return { ...(timedOut ? TIMED_OUT : resultFromExit(exitCode, output)), output };
}
