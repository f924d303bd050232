import { join } from 'node:path';
import { publish } from '../sys/files/publish.ts';
import { readJsonFile } from '../sys/files/read.ts';
import { toJson } from '../sys/text/json.ts';
import type { RunOutcome, Store } from './store.ts';

/** A loop's pull requests in one repository. */
export interface PullCount {
  open: number;
  /** When those of the last hour were opened, whatever has become of them. */
  openedAt: number[];
}

/** What a loop over several repositories remembers of its last visit to one. */
export interface Visit {
  pulls?: PullCount;
  /** Set if the repository's own state cannot tell how it ended, as when it could not be cloned. */
  failure?: Pick<RunOutcome, 'reason' | 'finished_at'>;
}

const pathIn = ({ folder }: Store): string => join(folder, 'visits.json');

/** By each repository's key. */
export const readVisits = (store: Store): Map<string, Visit> =>
  new Map(Object.entries(readJsonFile<Record<string, Visit>>(pathIn(store)) ?? {}));

export const saveVisits = (store: Store, visits: Map<string, Visit>): void =>
  publish(pathIn(store), toJson(Object.fromEntries(visits)));
