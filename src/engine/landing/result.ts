import type { Refusal } from '../../judge/gates/gate.ts';
import type { Part, Submission } from '../../judge/stack.ts';
import { targetsOf } from '../../spec/commands/attempt-files.ts';
import type { AttemptResult, TargetResult } from '../../state/attempt-result.ts';
import { unsettled } from '../../state/attempt-result.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import type { SubmissionResult } from '../../work/isolation/isolation.ts';
import type { LandingResult } from './land.ts';

/** What a refusal means for an attempt. The worker's own symptom says more, if it has one. */
function refusedResult(
  { output, by, isShared, ...refused }: Refusal,
  worked: AttemptResult,
  patch: string,
): SubmissionResult {
  return { ...refused, symptom: refused.retry ? refused.symptom : (worked.symptom ?? refused.symptom), patch };
}

/**
 * How an attempt ends, given what the queue did with its change. `helped` says whether a commit has helped a target.
 * In a batch, a target whose file was dropped has failed alone, and one that was left as it was keeps the worker's result.
 */
export function resultOfLanding(
  { attempt, parts }: Submission,
  { commit, refused }: LandingResult,
  worked: AttemptResult,
  patch: string,
  helped: (id: string) => boolean,
): SubmissionResult {
  const targets = targetsOf(attempt);
  const [first] = parts as [Part];
  const whole = first.targets.length >= targets.length && parts.length === 1 ? refused.get(first) : undefined;
  if (whole) return refusedResult(whole, worked, patch);
  if (targets.length === 1) return { outcome: 'finished', commit };

  const refusals = new Map(
    parts.flatMap((part) =>
      part.targets.flatMap(({ id }) => (refused.has(part) ? [[id, refused.get(part) as Refusal] as const] : [])),
    ),
  );
  const each = targets.flatMap(({ id }): TargetResult[] => {
    const why = refusals.get(id);
    if (helped(id)) return [{ id, outcome: 'finished', commit }];
    if (!why) return [];
    return [
      why.retry || why.isShared
        ? unsettled(id, why)
        : { id, outcome: why.outcome, symptom: why.symptom, reason: why.reason, patch },
    ];
  });
  return { ...worked, halt: [...refusals.values()].find(({ halt }) => halt)?.halt, each };
}

/** A gate's output comes last, where the next attempt's evidence is taken from. */
export function logLanding(
  { attempt, parts }: Submission,
  { commit, held, refused }: LandingResult,
  fromRoot: (path: string) => string,
): void {
  const dropped = parts.filter((part) => refused.has(part));
  if (commit) attempt.log(`[landing] Landed as ${commit.slice(0, 7)}.\n`);
  else if (held) attempt.log('[landing] It has passed, and is held for approval.\n');
  else if (dropped.length === 0) attempt.log('[landing] Another change has done its work.\n');
  for (const part of dropped) {
    const { reason, output = '' } = refused.get(part) as Refusal;
    if (parts.length > 1) attempt.log(`[landing] Dropped ${oneLine(fromRoot(part.files[0]?.path ?? ''))}. ${reason}\n`);
    attempt.log(output);
  }
}
