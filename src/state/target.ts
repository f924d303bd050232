/** One complaint of a tool. */
export interface Finding {
  /** Relative to the root. Absent if the complaint is about no one file. */
  file?: string;
  line?: number;
  rule: string;
  message: string;
  /** It may hide others, as a syntax error does. */
  fatal: boolean;
  /** For a failing test: its name. */
  test?: string;
}

export interface Target {
  id: string;
  record: unknown;
  /** With a format: its findings, which its record has too. */
  findings?: Finding[];
  /** Why no worker can be given it, if that is plain from discovery alone. */
  obstacle?: string;
}
