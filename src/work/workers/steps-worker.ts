import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import type { Loop } from '../../spec/loop.ts';
import type { AttemptResult } from '../../state/attempt-result.ts';
import { UsageError } from '../../sys/errors.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import { locateProgram, requireInstalled } from '../agents/installed.ts';
import { type AttemptEnvironment, StepContext } from '../steps/context.ts';
import { MAX_AT_ONCE } from '../steps/iterate.ts';
import type { Program } from '../steps/program.ts';
import { EndAttempt, Replanned } from '../steps/result.ts';
import { supervise } from './supervise.ts';
import type { Worker } from './worker.ts';

async function runProgram(program: Program, context: StepContext): Promise<AttemptResult> {
  try {
    const { ok, symptom, detail } = await program.run(context);
    const why = ok || detail?.endsWith(symptom ?? '') ? '' : oneLine(detail?.split('\n').at(-1) ?? '', 500);
    const reason = [why, ...[...context.stage.notes].slice(-3)].join(' ').trim() || undefined;
    return ok ? { outcome: 'finished', reason } : { outcome: 'failed', symptom, reason, reportedFailure: true };
  } catch (error) {
    if (error instanceof EndAttempt) return error.result;
    throw error;
  }
}

/** A worker made of steps. It throws `Replanned` at the first step boundary after `isOutdated` turns true. */
export function stepsWorker(loop: Loop, program: Program, isOutdated: () => boolean): Worker {
  // One limit covers nested loops and parallel attempts.
  const limitConcurrency = pLimit(MAX_AT_ONCE);
  const atBoundary: AttemptEnvironment['atBoundary'] = (task) =>
    limitConcurrency(() => (isOutdated() ? Promise.reject(new Replanned()) : task()));

  return {
    requireReady() {
      for (const use of program.agents) requireInstalled(use.agent, locateProgram(use, loop.root));
      const missing = [...program.secrets].filter((name) => !process.env[name]);
      if (missing.length > 0)
        throw new UsageError(`The steps need ${missing.join(' and ')} from the environment. Set it, and run again.`);
    },
    work: (given) =>
      supervise(given, loop.spec.runtime.timeout, async (files, signal) => {
        const { secrets } = given.runner;
        // A replan may have brought more.
        secrets.declare(program.secrets);
        const redact = secrets.mask;
        const attempt = { ...given, log: (output: Buffer | string) => given.log(redact(output)) };
        let folder: string | undefined;
        const scratch = (): string => (folder ??= mkdtempSync(join(files.folder, 'steps-')));
        try {
          const stage = { loop, attempt, files, notes: new Set<string>(), scratch, redact, atBoundary };
          return redact(await runProgram(program, new StepContext(stage, signal)));
        } finally {
          if (folder) rmSync(folder, { recursive: true, force: true });
        }
      }),
  };
}
