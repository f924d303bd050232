import type { Spec } from '../spec/schema.ts';
import type { Ending } from '../state/journal/events.ts';
import { isProposed } from '../state/journal/progress.ts';
import type { Journal } from '../state/journal/writer.ts';
import type { Ledger } from '../state/ledger/ledger.ts';
import type { Trail } from '../state/ledger/trail.ts';
import { EXIT } from '../sys/errors.ts';
import { oneLine } from '../sys/text/phrases.ts';
import { isSuspension } from './control/host.ts';
import type { CurrentPlan } from './current-plan.ts';
import { addTrailRow, closeRound } from './rounds/trail-rows.ts';
import { chosenAmong } from './selection.ts';
import { applyDecision } from './verdicts/apply.ts';
import type { Decision, Unjudged } from './verdicts/observation.ts';
import { parkedRow, rowFor } from './verdicts/rows.ts';
import { unjudgedAttempt } from './verdicts/unjudged.ts';
import { creditedTo } from './verdicts/verdict.ts';

/** A fix that is on the branch has passed discovery and `verify`. Any other attempt waits in the ledger for the next run. */
function decideUnseen({ state }: Journal, id: string, attempt: Unjudged, spec: Spec): Decision {
  const { key, log, record, result } = attempt;
  if (state.landed.get(id)?.effect === 'removed' && !isProposed(state) && !spec.runtime.pending) {
    const { outcome, ...why } = creditedTo(result.by_person, { outcome: 'resolved', by_loop: true });
    return {
      rows: [rowFor({ id, record }, { outcome, ...why }, spec, { attempt: key, log })],
      status: 'resolved',
      why,
    };
  }
  const why = { reason: 'The next run gives its attempt a verdict.' };
  return { rows: [parkedRow({ id, record }, attempt, spec)], status: 'waiting', why };
}

/** For a run that ends with no last discovery, as at its `max_duration`. */
function settleUnjudged(journal: Journal, ledger: Ledger, spec: Spec): void {
  for (const id of [...journal.state.unjudged.keys()]) {
    const attempt = unjudgedAttempt(journal, ledger.standings.of(id), id) as Unjudged;
    applyDecision(ledger, journal, id, decideUnseen(journal, id, attempt, spec));
  }
  ledger.flush();
}

/** Writes down how a run ended. */
export function closeRun(
  ending: Ending,
  { spec, settings }: CurrentPlan,
  journal: Journal,
  ledger: Ledger,
  trail: Trail,
): void {
  journal.secure();
  ledger.refresh();
  if (isSuspension(ending)) {
    journal.emit({ type: 'run_suspended', ...ending });
    return;
  }
  if (settings.writeMode === 'worker_owned_writes') {
    const why = oneLine(ending.reason, 300);
    settleUnjudged(journal, ledger, spec);
    if (journal.state.round.number === 0) addTrailRow(trail, journal, 'start', 'started no round', why);
    closeRound(trail, journal, why);
  }
  const known = [...journal.state.targets.keys()];
  for (const value of ending.exit === EXIT.failed || settings.takeover ? [] : (settings.only ?? [])) {
    if (chosenAmong(known, new Set([value])).length === 0)
      journal.warn(`--only ${oneLine(value)}: discovery does not list that target.`);
  }
  journal.record(ending);
  journal.finish(ending);
}
