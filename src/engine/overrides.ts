import { existsSync, rmSync } from 'node:fs';
import { SETTINGS } from '../judge/gates/files.ts';
import { CLOCK } from '../judge/gates/numbers.ts';
import { ATTEMPT_VARIABLE } from '../spec/commands/variables.ts';
import { guardsOf } from '../spec/guards.ts';
import type { Loop } from '../spec/loop.ts';
import { RATCHET } from '../spec/runtime.ts';
import { idPart, typedId } from '../state/identity.ts';
import { Ledger } from '../state/ledger/ledger.ts';
import type { LedgerChoice } from '../state/ledger/path.ts';
import { ledgerPathOf } from '../state/ledger/path.ts';
import type { LedgerStatus, Standings } from '../state/ledger/standings.ts';
import { ledgerStatus } from '../state/ledger/standings.ts';
import { liveRun } from '../state/lock-file.ts';
import { storeOf } from '../state/store.ts';
import { UsageError } from '../sys/errors.ts';
import { listProcesses } from '../sys/processes/process-table.ts';
import { findFamily } from '../sys/processes/terminate.ts';
import { didYouMean, indent, oneLine, someOf } from '../sys/text/phrases.ts';
import { baselinePath } from '../work/isolation/in-place.ts';
import { whyForPerson } from './verdicts/rows.ts';

/** A command that speaks for a person is refused to a worker, and to whatever one starts. */
export function refuseInsideAttempt(loop: Loop, command: string): void {
  const run = liveRun(storeOf(loop));
  // A worker may have cleared its environment, but it cannot change who started it.
  const family = run ? findFamily(listProcesses(), `${ATTEMPT_VARIABLE}=${run.workspace.token}`, new Set()) : [];
  if (process.env[ATTEMPT_VARIABLE] === undefined && !family.some(({ pid }) => pid === process.pid)) return;
  throw new UsageError(
    `"${command}" speaks for a person, so it cannot be run from inside an attempt.\n  To ask for one, write {"outcome": "blocked", "reason": "..."} to LOOP_RESULT_FILE.`,
  );
}

export function withLedger<Result>(loop: Loop, path: string, use: (ledger: Ledger) => Result): Result {
  const ledger = new Ledger(path, loop, () => {});
  try {
    const result = use(ledger);
    ledger.flush();
    return result;
  } finally {
    ledger.close();
  }
}

/** Who the ledger names for what a person has decided. */
export const personName = (fallback?: string): string =>
  process.env.SUDO_USER || process.env.USER || process.env.LOGNAME || fallback || 'a person';

/** Those of `ids` whose symptom, or else their reason for being blocked, has `text` in it. There must be one. */
function withSymptom(ids: string[], standings: Standings, text: string, mayMatchNone = false): string[] {
  const wanted = text.trim().toLowerCase();
  if (!wanted) throw new UsageError('--symptom is empty. Give some words of the failure, or use --all.');
  const symptomOf = (id: string): string => {
    const { symptom, reason = '' } = whyForPerson(standings.of(id));
    return symptom ?? reason;
  };
  const matching = ids.filter((id) => symptomOf(id).toLowerCase().includes(wanted));
  if (matching.length > 0 || ids.length === 0 || mayMatchNone) return matching;
  const known = someOf([...new Set(ids.map((id) => oneLine(symptomOf(id), 200)))], 10);
  throw new UsageError(
    `No symptom has "${oneLine(text)}" in it, so nothing was reset. They are:\n${indent(known.join('\n'))}`,
  );
}

/**
 * Gives targets a new start, with no waiver, and returns their ids. `all` means those that are stuck or blocked, `symptom`
 * narrows them, and `why` goes to their next attempts. If any id is unknown to the ledger, nothing is written.
 */
export function resetTargets(
  loop: Loop,
  given: string[] | 'all',
  {
    why,
    symptom,
    mayMatchNone,
    ...choice
  }: LedgerChoice & { why?: string; symptom?: string; mayMatchNone?: boolean } = {},
): string[] {
  refuseInsideAttempt(loop, 'reset');
  const path = ledgerPathOf(loop, choice);
  if (!existsSync(path)) throw new UsageError(`There is nothing to reset: ${path} does not exist yet.`);
  const reset = withLedger(loop, path, (ledger) => {
    const { standings } = ledger;
    const known = [...standings.entries()].map(([id]) => id);
    const needsPerson = (id: string): boolean => ledgerStatus(id, standings.of(id), loop.spec) !== 'open';
    const named = given === 'all' ? known.filter(needsPerson) : [...new Set(given.map((id) => typedId(id, loop.root)))];
    const unknown = given === 'all' ? [] : named.filter((id) => !known.includes(id));
    if (unknown.length > 0) {
      const lines = unknown.map((id) => `The ledger has no row for "${oneLine(id)}".${didYouMean(id, known)}`);
      throw new UsageError(`${lines.join('\n')}\nNothing was reset. "create-loop check" lists the ids.`);
    }
    const ids = symptom === undefined ? named : withSymptom(named, standings, symptom, mayMatchNone);
    for (const target of ids)
      ledger.append({
        target,
        outcome: 'reset',
        reason: why?.trim() || undefined,
        ends_waivers: true,
        by: personName(),
      });
    return ids;
  });
  // The person has looked, so protected files count from how they stand now.
  rmSync(baselinePath(loop), { force: true });
  return reset;
}

/** Lets one target's change skip one check, until it is resolved or reset. A stuck one gets a new start. Returns its status. */
export function waiveCheck(
  loop: Loop,
  id: string,
  check: string,
  { why, ...choice }: LedgerChoice & { why: string },
): LedgerStatus {
  refuseInsideAttempt(loop, 'waive');
  const { runtime } = loop.spec;
  const names = [...[...runtime.checks, ...guardsOf(runtime)].map(({ name }) => name), SETTINGS, RATCHET];
  if (runtime.improve) names.push(CLOCK);
  if (!names.includes(check)) {
    throw new UsageError(
      `${loop.spec.loop_slug} has no check "${oneLine(check)}".${didYouMean(check, names)} Its checks are: ${names.join(', ')}.`,
    );
  }
  const target = idPart(id, loop.root);
  if (!target || !why.trim()) throw new UsageError('A waiver needs an id, and a reason after --why.');
  storeOf(loop).prepare();
  return withLedger(loop, ledgerPathOf(loop, choice), (ledger) => {
    if (ledgerStatus(target, ledger.standings.of(target), loop.spec) === 'stuck')
      ledger.append({ target, outcome: 'reset', by: personName() });
    ledger.append({ target, outcome: 'waived', check, reason: why, by: personName() });
    return ledgerStatus(target, ledger.standings.of(target), loop.spec);
  });
}
