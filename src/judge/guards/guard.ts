/** One side of a changed file. */
export interface FileVersion {
  size: number;
  /** Empty for a link, a binary file, and one past 8 MiB. */
  text: string;
  isLink: boolean;
}

/** A file that a change touches. A rename is a deletion and an addition. */
export interface ChangedFile {
  /** Relative to the root, so it may start with `../`. */
  path: string;
  /** Absent for a new file. */
  before?: FileVersion;
  /** Absent for a deleted one. */
  after?: FileVersion;
}

export interface Violation {
  /** Absent if it is the change as a whole that is at fault. */
  file?: string;
  /** What is wrong, as it would follow "it": `deletes src/a.js`. */
  text: string;
}

/** A built-in check: a pure function of the changed files. */
export type Guard = (files: ChangedFile[]) => Violation[];
