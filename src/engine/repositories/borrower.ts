import { EventEmitter, once } from 'node:events';
import type { Claim, Grant } from '../../deliver/room.ts';
import type { Controls } from '../control/controls.ts';
import type { SharedLimits } from '../control/shared-limits.ts';
import type { FromRepository, Granted, Lease, Steering, ToRepository } from './messages.ts';

/** The shared limits as a repository's process has them: each is a lease from the coordinator. */
export class Borrower implements SharedLimits {
  readonly #send: (message: FromRepository) => void;
  readonly #grants = new EventEmitter().setMaxListeners(0);
  /** What came before the run could hear it. */
  readonly #unheard: Steering[] = [];
  #controls?: Controls;
  #asked = 0;

  constructor(send: (message: FromRepository) => void) {
    this.#send = send;
  }

  get isFollowing(): boolean {
    return this.#controls !== undefined;
  }

  follow(controls: Controls): void {
    this.#controls = controls;
    for (const action of this.#unheard.splice(0)) controls.answer({ action });
  }

  receive(message: ToRepository & { type: 'granted' | 'steer' }): void {
    if (message.type === 'granted') this.#grants.emit(String(message.id), message.value);
    else if (this.#controls) this.#controls.answer({ action: message.action });
    else this.#unheard.push(message.action);
  }

  async takeSlot(isStart: boolean): Promise<() => void> {
    // An attempt that is interrupted meanwhile learns of that from its own signal.
    const held = await this.#borrow({ kind: 'slot', isStart }, this.#controls?.attemptSignal).catch(() => undefined);
    return () => held?.release();
  }

  readonly budget: SharedLimits['budget'] & { isSpent: boolean } = {
    isSpent: false,
    admit: async (wantedUsd) => {
      const { value, release } = await this.#borrow({ kind: 'admission', wantedUsd });
      this.budget.isSpent = value.isSpent;
      return () => release();
    },
    withAllowance: async (wantedUsd, signal, use) => {
      const { value, release } = await this.#borrow({ kind: 'allowance', wantedUsd }, signal);
      return use(value).finally(() => release(value?.spentUsd));
    },
  };

  readonly room = async (claim: Claim): Promise<Grant> => {
    const { value, release } = await this.#borrow({ kind: 'room', claim });
    release();
    return value;
  };

  async #borrow<Kind extends Lease['kind']>(
    lease: Lease & { kind: Kind },
    signal = this.#controls?.signal,
  ): Promise<{ value: Granted[Kind]; release(spentUsd?: number): void }> {
    const id = ++this.#asked;
    const release = (spentUsd = 0): void => this.#send({ type: 'release', id, spentUsd });
    this.#send({ type: 'ask', id, lease });
    const [value] = await once(this.#grants, String(id), { signal }).catch(() => {
      release();
      throw signal?.reason;
    });
    return { value, release };
  }
}
