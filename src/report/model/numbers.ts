import { numberReports } from '../../engine/run-report.ts';
import type { RunState } from '../../state/journal/state.ts';
import type { NumberHistory } from '../schema.ts';
import type { Attempts } from './attempts.ts';

/** Each number, with its tries in the kept runs. */
export function numberHistories(state: RunState, attempts: Attempts): NumberHistory[] {
  return numberReports(state).map((reading) => ({
    ...reading,
    tries: attempts.of(reading.name).flatMap(({ tried, commit, outcome, symptom }) => {
      const shift = tried?.shifts.find(({ name }) => name === reading.name);
      const fate = commit ? 'kept' : outcome === 'held' ? 'held' : 'dropped';
      return tried && (commit || outcome !== 'unjudged') ? { fate, symptom: commit ? undefined : symptom, shift } : [];
    }),
  }));
}
