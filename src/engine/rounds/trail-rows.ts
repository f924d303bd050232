import { relative } from 'node:path';
import type { Journal } from '../../state/journal/writer.ts';
import type { Trail } from '../../state/ledger/trail.ts';
import { count } from '../../sys/text/phrases.ts';

function listCounts(counts: Iterable<[string, number]>): string {
  return [...counts].flatMap(([name, amount]) => (amount > 0 ? `${amount} ${name}` : [])).join(', ');
}

export function addTrailRow(trail: Trail, journal: Journal, phase: string, decision: string, why: string): void {
  const { state, store, id } = journal;
  const evidence = relative(store.root, store.journalPath(id));
  trail.append({ phase, decision, why, evidence, result: listCounts(Object.entries(state.counts)) || 'no targets' });
}

/** Closes the round that awaits its row, if one does. `problem` is why its attempts got no verdict. */
export function closeRound(trail: Trail, journal: Journal, problem?: string): void {
  const { round } = journal.state;
  if (round.phase === 'judged' || (round.phase === 'playing' && !problem)) return;
  const ids = [...round.worked];
  const named = ids.slice(0, 5).join(', ') + (ids.length > 5 ? ` and ${ids.length - 5} more` : '');
  const decision = ids.length > 0 ? `worked on ${count(ids.length, 'target')}: ${named}` : 'waited';
  const verdicts = listCounts(round.verdicts);
  const why = problem ?? (verdicts ? `listed by discovery; judged by the next: ${verdicts}` : 'no result was in yet');
  addTrailRow(trail, journal, `round ${round.number}`, decision, why);
  journal.emit({ type: 'round_judged' });
}
