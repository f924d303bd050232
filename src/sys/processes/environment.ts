/** Changes to the inherited environment. `undefined` removes a variable. */
export type Variables = Record<string, string | undefined>;

/** What keeps a command to its own checkout. */
export interface Confinement {
  /** Changes to the environment. */
  variables(): Variables;
  /** The program, with its arguments, that the command's bash runs under. Empty for none. */
  wrapper: string[];
}
