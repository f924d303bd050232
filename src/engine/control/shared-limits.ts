import type { Room } from '../../deliver/room.ts';
import type { Budget } from '../../work/agents/budget.ts';
import type { Controls } from './controls.ts';

/** What a run in one repository shares with the runs in the loop's others. */
export interface SharedLimits {
  /** Waits for one of the `parallel` slots, and for `rate` too if an attempt is to start. Returns what gives it back. */
  takeSlot(isStart: boolean): Promise<() => void>;
  budget: Pick<Budget, 'isSpent' | 'admit' | 'withAllowance'>;
  room: Room;
  /** Lets what is said to the whole, such as `pause`, reach this run. */
  follow(controls: Controls): void;
}
