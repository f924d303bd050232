import type { Ending } from '../../state/journal/events.ts';
import type { Trail } from '../../state/ledger/trail.ts';
import { EXIT } from '../../sys/errors.ts';
import { count } from '../../sys/text/phrases.ts';
import type { Attempts } from '../attempts/attempt.ts';
import { inParallel } from '../control/in-parallel.ts';
import type { RoundDependencies } from './round.ts';
import { addTrailRow } from './trail-rows.ts';

type Dependencies = Pick<RoundDependencies, 'plan' | 'journal' | 'controls' | 'list' | 'surveyor'>;

/** Asks about every target that is not done, the stuck and blocked ones above all. */
async function diagnoseAll({ plan, journal, controls, list }: Dependencies, attempts: Attempts): Promise<Ending> {
  const targets = [...list.targets.values()].filter(
    ({ id }) => (journal.state.targets.get(id)?.status ?? 'resolved') !== 'resolved',
  );
  journal.emit({ type: 'round_started', round: 1, targets: targets.length });
  journal.show({ type: 'doing', text: 'diagnosing' });
  await inParallel(controls, plan.settings.parallel, targets, async (target) => {
    if ((await controls.mayProceed()) && journal.state.round.heldUntil === undefined) await attempts.attempt([target]);
  });

  const missing = targets.filter(({ id }) => !journal.state.targets.get(id)?.findings).length;
  if (missing === 0) return { exit: EXIT.done, reason: 'This run only looked: the agent worked read-only, in a copy.' };
  const reason = `The agent gave no findings for ${count(missing, 'target')}. "create-loop logs" says why.`;
  return controls.ending ?? { exit: EXIT.failed, reason };
}

/** Looks once. It judges as any run does, but on a copy of the ledger. `attempts` are those of `--diagnose`. */
export async function runDiagnostic(uses: Dependencies, trail: Trail, attempts?: Attempts): Promise<Ending> {
  await uses.surveyor.survey();
  const ending = attempts
    ? await diagnoseAll(uses, attempts)
    : { exit: EXIT.done, reason: 'This run only looked: no worker was started.' };
  const decision = attempts ? 'asked an agent what is wrong' : 'reported only';
  addTrailRow(trail, uses.journal, 'diagnostic', decision, 'the write mode is diagnostic_only');
  return ending;
}
