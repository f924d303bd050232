import { EXIT } from '../../errors.ts';
import type { Ending } from '../../journal/events.ts';
import { count } from '../../text/phrases.ts';
import type { Worker } from '../../workers/worker.ts';
import { attemptTarget } from './round.ts';
import { inParallel, type Run } from './run.ts';
import { survey } from './survey.ts';
import { addTrailRow } from './trail-rows.ts';

/** Asks about every target that is not done, the stuck and blocked ones above all. */
async function diagnoseAll(run: Run, agent: Worker): Promise<Ending> {
  const { journal, controls } = run;
  const targets = [...run.list.targets.values()].filter(
    ({ id }) => (journal.state.targets.get(id)?.status ?? 'resolved') !== 'resolved',
  );
  journal.emit({ type: 'round_started', round: 1, targets: targets.length });
  journal.show({ type: 'doing', text: 'diagnosing' });
  await inParallel(run, targets, async (target) => {
    if ((await controls.mayProceed()) && journal.state.round.heldUntil === undefined)
      await attemptTarget(run, agent, target);
  });
  const missing = targets.filter(({ id }) => !journal.state.targets.get(id)?.findings).length;
  if (missing === 0) return { exit: EXIT.done, reason: 'This run only looked: the agent worked read-only, in a copy.' };
  return (
    controls.ending ?? {
      exit: EXIT.failed,
      reason: `The agent gave no findings for ${count(missing, 'target')}. "create-loop logs" says why.`,
    }
  );
}

/** Looks once. It judges as any run does, but on a copy of the ledger. */
export async function runDiagnostic(run: Run, agent?: Worker): Promise<Ending> {
  await survey(run);
  const ending = agent
    ? await diagnoseAll(run, agent)
    : { exit: EXIT.done, reason: 'This run only looked: no worker was started.' };
  addTrailRow(
    run,
    'diagnostic',
    agent ? 'asked an agent what is wrong' : 'reported only',
    'the write mode is diagnostic_only',
  );
  return ending;
}
