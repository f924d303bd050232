import type { Move } from '../../sys/files/relocate.ts';
import type { Confinement } from '../../sys/processes/environment.ts';

/** Where a command finds the project as it stands: the user's own folder, or one that stands in for it. */
export interface ProjectPlace {
  /** The loop's root. */
  cwd: string;
  /** From the project's paths to this place's, which may be the same. */
  move: Move;
  confinement?: Confinement;
}

export const inProject = (root: string): ProjectPlace => ({ cwd: root, move: { from: root, to: root } });
