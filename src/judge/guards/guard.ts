import type { Finding } from '../../state/target.ts';

/** One side of a changed file. */
export interface FileVersion {
  size: number;
  /** Empty for a link, a binary file, and one that is too large to read. */
  text: string;
  /** For a text file, its encoding. */
  form: 'UTF-8' | 'UTF-8 with a BOM' | 'UTF-16' | 'an 8-bit encoding' | 'binary' | 'link' | 'too large';
  isExecutable: boolean;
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

/** What a change was meant to fix. `check --changes` knows none of it. */
export interface GuardContext {
  /** The files of its targets. */
  ownFiles?: string[];
  /** Absent in a loop without a format. */
  findings?: Finding[];
  /** Its targets are numbers, such as coverage, which tests can raise by only running code. */
  improvesNumber?: boolean;
}

export interface Violation {
  /** Absent if it is the change as a whole that is at fault. */
  file?: string;
  /** What is wrong, as it would follow "it": `deletes src/a.js`. */
  text: string;
}

/** A built-in check: a pure function of the changed files. */
export type Guard = (files: ChangedFile[], context: GuardContext) => Violation[];

/** A violation for each file that `faultOf` has something against. */
export const eachFile = (files: ChangedFile[], faultOf: (file: ChangedFile) => string | undefined): Violation[] =>
  files.flatMap((file) => {
    const text = faultOf(file);
    return text ? { file: file.path, text } : [];
  });
