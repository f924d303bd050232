import type { Target } from '../../targets/identity.ts';
import { count, lastLines } from '../../text/phrases.ts';
import { addRow, explanationIn, fingerprint, setStatus } from './bookkeeping.ts';
import { ask, assignmentFor, findBlocker, isPending } from './questions.ts';
import type { Review } from './review.ts';
import type { Run } from './run.ts';
import type { Verdict } from './verdict.ts';

/** Why a stuck or blocked target deserves a new start, if it does. */
async function reasonToReopen(run: Run, target: Target): Promise<string | undefined> {
  const { reopen_on } = run.loop.spec.runtime;
  const { seen = {}, blocked } = run.ledger.standings.of(target.id);
  if (blocked?.when) return (await findBlocker(run, target)) ? undefined : 'Its blocker no longer holds.';

  const now = fingerprint(target.record, reopen_on);
  const changed = reopen_on.filter((field) => field in seen && seen[field] !== now[field]);
  if (changed.length > 0) return `Its ${changed.join(' and ')} changed.`;
  // Another program's rows do not say how the record stood, so changes count from here.
  if (reopen_on.some((field) => !(field in seen))) run.ledger.append({ target: target.id, outcome: 'seen', seen: now });
  return undefined;
}

/** The ledger remembers a success, so neither a crash nor a later run repeats it. A failure is retried by the next run. */
async function notify(run: Run, target: Target, status: string, reason: string): Promise<void> {
  const command = run.loop.spec.runtime.notify;
  if (!command || run.settings.writeMode === 'diagnostic_only') return;
  if (run.ledger.standings.of(target.id).notified || run.announced.has(target.id)) return;
  const env = { LOOP_STATUS: status, LOOP_REASON: reason };
  const { exitCode, output } = await ask(run, command, assignmentFor(run, target), { env });
  if (exitCode === 0) return run.ledger.append({ target: target.id, outcome: 'notified' });
  run.announced.add(target.id);
  run.journal.warn(`notify exited ${exitCode} for ${target.id}: ${lastLines(output, 1)}`);
}

/** Reports a target as the ledger has it, and tells a person if it needs one. */
export async function statusFromLedger(run: Run, target: Target, verdict?: Verdict): Promise<Review> {
  const { standings } = run.ledger;
  const { blocked, failures } = standings.of(target.id);
  const status = standings.status(target.id);
  const why = explanationIn(blocked ?? failures.at(-1));
  if (status === 'open') {
    const isHeldUp = verdict?.outcome === 'waiting' || verdict?.outcome === 'infra';
    setStatus(
      run,
      target.id,
      verdict?.outcome === 'waiting' ? 'waiting' : 'open',
      isHeldUp ? explanationIn({ ...verdict }) : why,
    );
    return 'ready';
  }
  const failed = `It failed ${count(failures.length, 'time')}${why.symptom ? `: ${why.symptom}` : '.'}`;
  const reason = blocked
    ? (why.reason ?? why.symptom ?? 'No reason was given.')
    : [failed, why.reason].join('\n').trim();
  setStatus(run, target.id, status, { ...why, reason });
  await notify(run, target, status, reason);
  return status;
}

/** Decides whether a listed target that is not done may go to a worker. */
export async function screen(
  run: Run,
  target: Target,
  verdict?: Verdict,
  { wasPendingAsked = true } = {},
): Promise<Review> {
  const { standings } = run.ledger;
  if (standings.status(target.id) !== 'open') {
    const reason = await reasonToReopen(run, target);
    if (!reason) return statusFromLedger(run, target);
    addRow(run, target, { outcome: 'reset', reason });
  }
  if (!wasPendingAsked && (await isPending(run, target))) {
    return setStatus(run, target.id, 'waiting', { reason: 'Its result is not in yet.' });
  }
  const blocker = await findBlocker(run, target);
  if (blocker === 'unknown')
    return setStatus(run, target.id, 'waiting', { reason: 'A blocker\'s "when" could not tell.' });
  if (blocker) addRow(run, target, { outcome: 'blocked', reason: blocker.reason }, { when: blocker.when });
  return statusFromLedger(run, target, verdict);
}
