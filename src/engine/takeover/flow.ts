import type { Ending } from '../../state/journal/events.ts';
import type { TargetState } from '../../state/journal/work-state.ts';
import type { Trail } from '../../state/ledger/trail.ts';
import type { Target } from '../../state/target.ts';
import { EXIT, UsageError } from '../../sys/errors.ts';
import { didYouMean, oneLine } from '../../sys/text/phrases.ts';
import { withRefusal } from '../rounds/outages.ts';
import type { RoundDependencies } from '../rounds/round.ts';
import { closeRound } from '../rounds/trail-rows.ts';
import { syncAndMeasure } from '../stages.ts';

function targetToOpen({ list }: RoundDependencies, id: string): Target {
  const name = `"${oneLine(id)}"`;
  if (!list.targets.has(id))
    throw new UsageError(`Discovery does not list ${name}.${didYouMean(id, [...list.targets.keys()])}`);
  const target = list.current(id);
  if (!target) throw new UsageError(`A pull request has the fix for ${name} already. Work on its branch.`);
  const obstacle = target.obstacle ?? list.delivery?.stateOf(id).obstacle;
  if (obstacle) throw new UsageError(`${name} cannot be worked on. ${obstacle}`);
  return target;
}

function endingFor({ status, commit, pull_request, patch, held }: TargetState): Ending {
  if (status === 'resolved') return { exit: EXIT.done, reason: 'The target is resolved.' };
  const exit = status === 'stuck' || status === 'blocked' || held ? EXIT.needsPerson : EXIT.unfinished;
  if (commit && pull_request) return { exit, reason: `Your change is in ${pull_request}` };
  if (commit) return { exit, reason: 'Your change has landed, and there is more to do.' };
  const kept = `Your change has not landed. It is kept in ${patch}, and the next takeover starts from it.`;
  return { exit, reason: patch ? kept : 'The target is not resolved.' };
}

/** One attempt on one target, even if that is stuck or blocked, between two surveys. */
export async function runTakeover(uses: RoundDependencies, trail: Trail, id: string): Promise<Ending> {
  const { journal, controls, list, attempts } = uses;
  const standing = (): TargetState | undefined => journal.state.targets.get(id);
  await syncAndMeasure(uses);
  if (standing()?.status !== 'resolved') {
    const target = targetToOpen(uses, id);
    await attempts.prepare();
    controls.signal.throwIfAborted();
    journal.emit({ type: 'round_started', round: journal.state.round.number + 1, targets: 1 });
    await attempts.attempt([target]);
    controls.signal.throwIfAborted();
    journal.emit({ type: 'round_played' });
    await syncAndMeasure(uses);
    closeRound(trail, journal);
    if (await list.delivery?.publish(controls.signal)) await syncAndMeasure(uses);
  }
  return controls.ending ?? withRefusal(uses, endingFor(standing() as TargetState));
}
