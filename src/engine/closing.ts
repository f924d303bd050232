import type { Spec } from '../spec/schema.ts';
import type { Ending } from '../state/journal/events.ts';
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
import type { Unjudged } from './verdicts/observation.ts';
import { parkedRow } from './verdicts/rows.ts';
import { unjudgedAttempt } from './verdicts/unjudged.ts';

/** Leaves the attempts that an ending run could not judge in the ledger, where the next run will find them. */
function parkUnjudged(journal: Journal, ledger: Ledger, spec: Spec): void {
  const why = { reason: 'The next run gives its attempt a verdict.' };
  for (const id of [...journal.state.unjudged.keys()]) {
    const attempt = unjudgedAttempt(journal, ledger.standings.of(id), id) as Unjudged;
    applyDecision(ledger, journal, id, {
      rows: [parkedRow({ id, record: attempt.record }, attempt, spec)],
      status: 'waiting',
      why,
    });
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
    parkUnjudged(journal, ledger, spec);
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
