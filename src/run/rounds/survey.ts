import { discover } from '../../targets/discover.ts';
import type { Target } from '../../targets/identity.ts';
import { unjudgedAttempt } from './bookkeeping.ts';
import { type Review, reviewTarget } from './review.ts';
import { inParallel, type Run } from './run.ts';
import { hasOpenHistory } from './verdict.ts';

/** Where the loop stands after a discovery and its verdicts. */
export interface Survey {
  /** Ids for the next round, in the order of discovery. */
  ready: string[];
  waiting: number;
  needPerson: number;
}

export async function rebuildList(run: Run, signal: AbortSignal): Promise<void> {
  const { loop, settings, journal } = run;
  const env = {
    LOOP_ROUND: String(journal.state.round.number + Number(journal.state.round.phase !== 'playing')),
    LOOP_WRITE_MODE: settings.writeMode,
    LOOP_STATE_FILE: run.stateFile,
  };
  const { targets, warnings } = await discover(loop.spec, { root: loop.root, env, signal });
  if (warnings.length > 0) journal.warn(warnings.join('\n'));
  run.list = { targets, takenAt: Date.now() };
}

/** Targets that discovery no longer lists, and that the run or the ledger still holds open. */
function departedIds({ journal, ledger, list }: Run): string[] {
  const ids = new Set<string>();
  for (const { id, status } of journal.state.targets.values()) if (status !== 'resolved') ids.add(id);
  for (const [id, standing] of ledger.standings.entries())
    if (standing.unjudged || hasOpenHistory(standing)) ids.add(id);
  return [...ids].filter((id) => !list.targets.has(id));
}

/** Discovers afresh, gives finished attempts their verdicts, and sorts out what to work on next. */
export async function survey(run: Run): Promise<Survey> {
  const { journal, ledger, settings } = run;
  const before = run.list.targets;
  journal.show({ type: 'doing', text: 'discovering' });
  ledger.refresh();
  await rebuildList(run, run.controls.signal);
  ledger.refresh();

  const { targets } = run.list;
  const isChosen = (id: string): boolean => settings.only?.has(id) ?? true;
  const listed = [...targets.keys()].filter(isChosen);
  const fresh = listed.filter((id) => !journal.state.targets.has(id));
  if (fresh.length > 0) journal.emit({ type: 'listed', ids: fresh });

  const lastSeen = (id: string): Target => ({
    id,
    record: before.get(id)?.record ?? unjudgedAttempt(run, id)?.record ?? ledger.standings.of(id).blocked?.record ?? {},
  });
  const reviews = new Map<string, Review>();
  journal.show({ type: 'doing', text: 'judging' });
  await inParallel(run, [...listed, ...departedIds(run).filter(isChosen)], async (id) => {
    reviews.set(id, await reviewTarget(run, targets.get(id) ?? lastSeen(id), targets.has(id)));
  });
  ledger.flush();

  const amount = (...kinds: Review[]): number =>
    [...reviews.values()].filter((review) => kinds.includes(review)).length;
  return {
    ready: listed.filter((id) => reviews.get(id) === 'ready'),
    waiting: amount('waiting'),
    needPerson: amount('stuck', 'blocked'),
  };
}
