import { closeSync, fstatSync, openSync, readFileSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { approveTargets, rejectTarget } from '../../engine/approval/answers.ts';
import { sendRequest } from '../../engine/control/requests.ts';
import { diffLoop, type ShownChange } from '../../engine/landed/diff.ts';
import { resetTargets } from '../../engine/overrides.ts';
import { commandLine } from '../../report/command-line.ts';
import { type Loop, loadLoop } from '../../spec/loop.ts';
import { UsageError } from '../../sys/errors.ts';
import { unlessGone } from '../../sys/files/deletable.ts';
import { oneLine, someOf } from '../../sys/text/phrases.ts';
import { hasPane, visitPane } from '../../work/agents/interactive/pane.ts';
import type { FollowedRun } from './followed-run.ts';
import type { Errand } from './terminal.ts';

export interface Diff {
  changes: ShownChange[];
  /** The held patch among them, which is what an answer is then for. */
  shown?: string;
}

/** What the panel's keys do outside the panel. Those that change something return a sentence that says so. */
export class Actions {
  readonly #name: string | undefined;
  readonly #run: FollowedRun;

  /** `name` is the loop as the user gave it. */
  constructor(name: string | undefined, run: FollowedRun) {
    this.#name = name;
    this.#run = run;
  }

  /** The last `bytes` of a target's latest log. */
  log(id: string, bytes: number): string {
    const path = this.#run.logOf(id);
    const file = path === undefined ? undefined : unlessGone(() => openSync(path, 'r'));
    if (file === undefined) return '';
    try {
      const start = Math.max(0, fstatSync(file).size - bytes);
      const buffer = Buffer.allocUnsafe(bytes);
      return buffer.toString('utf8', 0, readSync(file, buffer, 0, bytes, start));
    } finally {
      closeSync(file);
    }
  }

  async diff(id: string): Promise<Diff> {
    const { state, store, ledgerPath } = this.#run;
    const { held, reason = '' } = state.targets.get(id) ?? {};
    const read = (path?: string): string | undefined =>
      path && unlessGone(() => readFileSync(join(store.root, path), 'utf8'));
    const patch = read(held);
    if (patch !== undefined) return { changes: [{ state: 'held', title: reason, patch }], shown: held };
    // The ledger learns of a refusal only after the round.
    const { result } = state.unjudged.get(id) ?? {};
    const refused = read(result?.patch);
    if (refused) return { changes: [{ state: 'refused', title: result?.symptom ?? '', patch: refused }] };
    return { changes: await diffLoop(this.#loop(), { id, stateFile: ledgerPath }) };
  }

  approve(id: string, shown: string): string {
    return this.#answered('Approved', approveTargets(this.#loop(), [id], { ...this.#ledger, shown }).ids);
  }

  reject(id: string, shown: string, why: string): string {
    return this.#answered('Rejected', rejectTarget(this.#loop(), id, { ...this.#ledger, shown, why }).ids);
  }

  reset(id: string, why: string): string {
    return this.#answered('Reset', resetTargets(this.#loop(), [id], { ...this.#ledger, why }));
  }

  cancel(attempt: number): Promise<string> {
    return sendRequest(this.#run.store, { action: 'cancel', run: this.#run.id, attempt });
  }

  /** Undefined for an attempt that has no pane. */
  visit(attempt: number): Errand | undefined {
    const { temp } = this.#run;
    const name = String(attempt);
    return temp && hasPane(temp, name) ? (signal) => visitPane(temp, name, signal) : undefined;
  }

  /** The run may have been given a ledger of its own. */
  get #ledger(): { stateFile?: string } {
    return { stateFile: this.#run.ledgerPath };
  }

  /** Loaded when needed, so that a run whose spec is half edited can still be watched. */
  #loop(): Loop {
    const { isWhole, repository: repo } = this.#run.store;
    if (isWhole) throw new UsageError('Attach with --repo NAME for the targets of one repository.');
    if (!this.#run.ledgerPath) throw new UsageError('A repeat keeps no ledger and no changes.');
    return loadLoop(this.#name, { repo });
  }

  #answered(verb: string, ids: string[]): string {
    const { isLive, store } = this.#run;
    const next = isLive ? 'The next round takes it up.' : `To go on: ${commandLine('run', [this.#name ?? store.name])}`;
    return `${verb} ${oneLine(someOf(ids, 3).join(', '))}. ${next}`;
  }
}
