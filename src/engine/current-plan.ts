import type { Loop } from '../spec/loop.ts';
import type { Spec } from '../spec/schema.ts';
import type { Settings } from './settings.ts';

/** The loop and settings that a run goes by. A replan replaces both, so read them anew for each piece of work. */
export class CurrentPlan {
  #loop: Loop;
  #settings: Settings;

  constructor(loop: Loop, settings: Settings) {
    this.#loop = loop;
    this.#settings = settings;
  }

  get loop(): Loop {
    return this.#loop;
  }

  get spec(): Spec {
    return this.#loop.spec;
  }

  get settings(): Settings {
    return this.#settings;
  }

  replace(loop: Loop, settings: Settings): void {
    this.#loop = loop;
    this.#settings = settings;
  }
}
