import type { LimitFunction } from 'p-limit';
import { acquire } from '../../sys/acquire.ts';
import type { Slot } from '../../work/attempt.ts';
import type { SharedLimits } from '../control/shared-limits.ts';

/** A place among a run's `parallel` attempts, and among those of the loop's other repositories. It is not held yet. */
export class RoundSlot implements Slot {
  readonly #slots: LimitFunction;
  readonly #shared?: SharedLimits;
  readonly #onRelease?: () => void;
  #giveUpOwn?: () => void;
  #giveUpShared?: () => void;

  /** `onRelease` is called whenever it is given up. */
  constructor(slots: LimitFunction, shared?: SharedLimits, onRelease?: () => void) {
    this.#slots = slots;
    this.#shared = shared;
    this.#onRelease = onRelease;
  }

  async take(): Promise<void> {
    await this.takeOwn();
    this.#giveUpShared ??= await this.#shared?.takeSlot(false);
  }

  async takeOwn(): Promise<void> {
    this.#giveUpOwn ??= await acquire(this.#slots);
  }

  /** For an attempt that is ready to start. The shared place is taken last, so that a run that waits holds up no other. */
  async start(mayProceed: () => Promise<boolean>, isRunning: () => boolean): Promise<boolean> {
    do {
      this.#releaseShared();
      if (!(await mayProceed())) return false;
      this.#giveUpShared = await this.#shared?.takeSlot(true);
    } while (!isRunning());
    return true;
  }

  release(): void {
    this.#releaseShared();
    this.#giveUpOwn?.();
    this.#giveUpOwn = undefined;
    this.#onRelease?.();
  }

  #releaseShared(): void {
    this.#giveUpShared?.();
    this.#giveUpShared = undefined;
  }
}
