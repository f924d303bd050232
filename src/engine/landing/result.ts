import type { Part } from '../../judge/change.ts';
import type { Refusal } from '../../judge/refusal.ts';
import { targetsOf } from '../../spec/commands/attempt-files.ts';
import type { AttemptResult, TargetResult } from '../../state/attempt-result.ts';
import { refusedBecause, unsettled } from '../../state/attempt-result.ts';
import { EXIT } from '../../sys/errors.ts';
import { oneLine, someOf } from '../../sys/text/phrases.ts';
import type { LandingResult, Queued } from './queued.ts';

/** One more try for the worker, which does not count against its target. */
export interface Retry {
  /** For the attempt's log and its evidence. */
  why: string;
  /** The refused change, if the worker is to start from it, and not from the tip alone. */
  startFrom?: string;
  /** The files in which it gave other targets findings, which the worker may now edit too. */
  alsoAllowed?: string[];
  /** It is not built on queued changes, so that its next refusal is its own. */
  isFromTip?: boolean;
}

export interface SubmissionResult extends AttemptResult {
  retry?: Retry;
}

const SETUP_CAUSE = 'The set-up failed on changes that were still queued.';

/** One of those changes may be at fault, and its gates have then refused it. */
export const BUILT_ON_BROKEN_SETUP: SubmissionResult = {
  outcome: 'interrupted',
  reason: SETUP_CAUSE,
  retry: { why: `${SETUP_CAUSE} Starting again from the tip.`, isFromTip: true },
};

/** The same result for a change whose parent did not land. What a gate has against it then counts for nothing. */
export function asOrphan({ refused, ...result }: LandingResult): LandingResult {
  const excused = (why: Refusal): Refusal =>
    why.code === 'overwrites' || why.code === 'branch_changed' ? why : { ...why, code: 'orphaned' };
  return { ...result, refused: new Map([...refused].map(([part, why]) => [part, excused(why)])) };
}

/** What a refusal of the change in `commit` means for its attempt. */
function resultOfRefusal({ code, symptom, why, files = [] }: Refusal, commit: string): SubmissionResult {
  const failed = { outcome: 'failed', symptom, reason: refusedBecause(why) } as const;
  switch (code) {
    case 'conflict':
      return {
        ...failed,
        retry: { why: 'The change conflicts with one that landed meanwhile. Starting again from the new tip.' },
      };
    case 'harms_others': {
      const others = oneLine(someOf(files, 20).join(', ')) || 'the files that they are in';
      const task = `Your change is already made in this folder. It was refused only because ${why} Keep it, and mend those too. You may also edit ${others}.`;
      return { ...failed, retry: { why: task, startFrom: commit, alsoAllowed: files } };
    }
    case 'orphaned': {
      const cause = 'The change was made on another that did not land, and fails without that.';
      return {
        outcome: 'interrupted',
        symptom,
        reason: cause,
        retry: { why: `${cause} Starting again from the tip.`, isFromTip: true },
      };
    }
    case 'overwrites':
      return { outcome: 'blocked', reason: `The change passed, but git would not land it: ${why}` };
    case 'branch_changed': {
      const message =
        'Another branch was checked out during the run, so nothing more lands. Switch back, and run again.';
      return { outcome: 'infra', symptom, halt: { exit: EXIT.needsPerson, skipFinalDiscovery: true, message } };
    }
    default:
      return failed;
  }
}

/**
 * How an attempt ends, given what the queue did with its change. `helped` says whether a commit has helped a target.
 * In a batch, a target whose file was dropped has failed alone, and one that was left as it was keeps the worker's result.
 */
export function resultOfLanding(
  { attempt, submission }: Queued,
  { commit, refused }: LandingResult,
  worked: AttemptResult,
  patch: string,
  helped: (id: string) => boolean,
): SubmissionResult {
  const { parts } = submission;
  const targets = targetsOf(attempt);
  const [first] = parts as [Part];
  const whole = first.targets.length >= targets.length && parts.length === 1 ? refused.get(first) : undefined;
  if (whole) {
    const result = resultOfRefusal(whole, submission.commit);
    // The worker's own symptom says more, if it has one.
    return { ...result, symptom: result.retry ? result.symptom : (worked.symptom ?? result.symptom), patch };
  }
  if (targets.length === 1) return { outcome: 'finished', commit };

  const refusals = new Map(
    parts.flatMap((part) => {
      const why = refused.get(part);
      return why
        ? part.targets.map(
            ({ id }) => [id, { ...resultOfRefusal(why, submission.commit), isShared: why.isShared }] as const,
          )
        : [];
    }),
  );
  const each = targets.flatMap(({ id }): TargetResult[] => {
    const why = refusals.get(id);
    if (helped(id)) return [{ id, outcome: 'finished', commit }];
    if (!why) return [];
    const { outcome, symptom, reason } = why;
    return [why.retry || why.isShared ? unsettled(id, why) : { id, outcome, symptom, reason, patch }];
  });
  return { ...worked, halt: [...refusals.values()].find(({ halt }) => halt)?.halt, each };
}

/** A gate's output comes last, where the next attempt's evidence is taken from. */
export function logLanding(
  { attempt, submission }: Queued,
  { commit, held, refused }: LandingResult,
  fromRoot: (path: string) => string,
): void {
  const { parts } = submission;
  const dropped = parts.filter((part) => refused.has(part));
  if (commit) attempt.log(`[landing] Landed as ${commit.slice(0, 7)}.\n`);
  else if (held) attempt.log('[landing] It has passed, and is held for approval.\n');
  else if (dropped.length === 0) attempt.log('[landing] Another change has done its work.\n');
  for (const part of dropped) {
    const why = refused.get(part) as Refusal;
    const { reason } = resultOfRefusal(why, submission.commit);
    if (parts.length > 1) attempt.log(`[landing] Dropped ${oneLine(fromRoot(part.files[0]?.path ?? ''))}. ${reason}\n`);
    attempt.log(why.output ?? '');
  }
}
