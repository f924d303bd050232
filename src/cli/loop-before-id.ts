import { commandLine } from '../report/command-line.ts';
import { type Loop, loadLoop } from '../spec/loop.ts';
import { messageOf, UsageError } from '../sys/errors.ts';

/** For a command that takes a loop and then ids, where it is easy to give the id alone. */
export function loadLoopBeforeId(command: string, name: string | undefined): Loop {
  try {
    return loadLoop(name);
  } catch (error) {
    if (!(error instanceof UsageError) || name === undefined || /\.loop\.ya?ml$/.test(name)) throw error;
    const example = commandLine(command, ['LOOP', name]);
    throw new UsageError(`${messageOf(error).trimEnd()}\nIf that is a target, name the loop first: ${example}`);
  }
}
