import { groupBy } from '../../sys/group-by.ts';
import { count } from '../../sys/text/phrases.ts';
import type { RepositoryRow } from '../schema.ts';
import { dollars, number } from './wording.ts';

export const REPOSITORY_COLUMNS = ['Repository', 'State', 'Fixed', 'In review', 'To do', 'For a person', 'Cost'];

/** Half migrated is said even of one that has worse news. */
export const statesOf = ({ state, is_half_migrated }: RepositoryRow): string[] => [
  ...new Set([state, ...(is_half_migrated ? ['half migrated'] : [])]),
];

/** The cells after a repository's name and state. A count that is not known is no zero. */
export function figuresOf({ fixed, in_review, to_do, needs_person, cost_usd }: RepositoryRow): string[] {
  const amounts = [fixed, in_review, to_do, needs_person].map((amount) => (amount === null ? '?' : number(amount)));
  return [...amounts, cost_usd === null ? '–' : dollars(cost_usd)];
}

/** "10 repositories: 6 done, 3 half migrated, 1 failed." */
export function aboutRepositories(rows: RepositoryRow[]): string {
  const states = [...groupBy(rows, ({ state }) => state)].map(([state, { length }]) =>
    state === 'needs a person' ? count(length, state, 'need a person') : `${number(length)} ${state}`,
  );
  return `${count(rows.length, 'repository', 'repositories')}: ${states.join(', ')}.`;
}
