import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';

/** A folder of create-loop's own in the user's home, for what must stay out of a project. */
export function privateFolder(name: string): string {
  const { XDG_STATE_HOME: state = '' } = process.env;
  return join(isAbsolute(state) ? state : join(homedir(), '.local/state'), 'create-loop', name);
}
