import type { Forge, ForgePull } from '../forges/forge.ts';
import { type PullRecord, parseRecord, spelledOut } from './record.ts';

export interface Pull extends ForgePull {
  /** Its branch, without the loop's prefix. */
  name: string;
  record: PullRecord;
}

/** Undefined for one that is not this loop's. Anyone can write a body, but only a member can push a branch to the repository. */
export function ownPull(pull: ForgePull, prefix: string, slug: string): Pull | undefined {
  if (!pull.head?.startsWith(`${prefix}/`)) return undefined;
  const record = parseRecord(pull.body) ?? { loop: slug, group: '', targets: [], repairs: [] };
  return record.loop === slug ? { ...pull, name: pull.head.slice(prefix.length + 1), record } : undefined;
}

/** All the pull requests that a loop has ever opened. The forge's list may lag, so nothing that was once seen is forgotten. */
export class OwnPulls {
  readonly #forge: Forge;
  readonly #prefix: string;
  readonly #slug: string;
  readonly #byNumber = new Map<number, Pull>();
  /** The latest change to any pull request, when they were last listed. */
  #listedUpTo?: number;

  constructor(forge: Forge, prefix: string, slug: string) {
    this.#forge = forge;
    this.#prefix = prefix;
    this.#slug = slug;
  }

  /** Oldest first. `known` are the ids that a record's digests may stand for. */
  all(known: string[] = []): Pull[] {
    return [...this.#byNumber.values()]
      .sort((a, b) => a.number - b.number)
      .map((pull) => ({ ...pull, record: spelledOut(pull.record, known) }));
  }

  /** Takes in what the forge has said of one, unless it has said something newer. */
  note(found: ForgePull | undefined): Pull | undefined {
    const pull = found && ownPull(found, this.#prefix, this.#slug);
    if (!pull) return undefined;
    const known = this.#byNumber.get(pull.number);
    if (known && known.updatedAt > pull.updatedAt) return known;
    this.#byNumber.set(pull.number, pull);
    return pull;
  }

  /** Lists them all the first time, and then only what has changed. An open one that the list leaves out is asked for by number. */
  async refresh(alsoOpen: number[], signal: AbortSignal): Promise<void> {
    const listed = new Set<number>();
    // One that changes while the pages are turned moves to the first.
    if ((await this.#listChanges(listed, signal)) > 1) await this.#listChanges(listed, signal);
    const open = this.all().flatMap(({ number, state }) => (state === 'open' ? number : []));
    const unknown = alsoOpen.filter((number) => !this.#byNumber.has(number));
    for (const number of new Set([...open, ...unknown])) if (!listed.has(number)) await this.reread(number, signal);
  }

  async reread(number: number, signal: AbortSignal): Promise<Pull | undefined> {
    return this.note(await this.#forge.pull(number, signal));
  }

  /** For a branch that the list has no pull request for. */
  async lookUp(name: string, base: string, signal: AbortSignal): Promise<Pull | undefined> {
    return this.note(await this.#forge.pullFrom(`${this.#prefix}/${name}`, base, signal));
  }

  /** Returns how many pages it read. A search would be shorter, but its index lags far more. */
  async #listChanges(listed: Set<number>, signal: AbortSignal): Promise<number> {
    const since = this.#listedUpTo ?? Number.NEGATIVE_INFINITY;
    let [pages, latest] = [0, since];
    for await (const page of this.#forge.pulls(signal)) {
      pages++;
      latest = Math.max(latest, ...page.map(({ updatedAt }) => updatedAt));
      for (const pull of page) if (this.note(pull)) listed.add(pull.number);
      if (page.some(({ updatedAt }) => updatedAt <= since)) break;
    }
    this.#listedUpTo = latest;
    return pages;
  }
}
