/** Changes to the inherited environment. `undefined` removes a variable. */
export type Variables = Record<string, string | undefined>;

/** What keeps a command to its own checkout. */
export interface Confinement {
  /** Changes to the environment. */
  variables(): Variables;
  sandbox?: Sandbox;
}

export interface Sandbox {
  /** The program, with its arguments, that a command runs under. What it is given depends on the programs that it names. */
  wrapper(command: string, role: string): string[];
  /** Where to find what the tests write to `folder`. Under an overlay, that is not the folder itself. */
  writesOfTests(folder: string): string;
  watch(): OutputWatcher;
}

/** Follows one command's output, to explain a write that the sandbox denied. */
export interface OutputWatcher {
  write(chunk: Buffer): void;
  explain(): string | undefined;
}
