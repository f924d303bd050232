import { accessSync, constants, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, isAbsolute, resolve } from 'node:path';
import { EXIT, LoopError } from '../../sys/errors.ts';
import type { Agent } from './agent.ts';

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Whether a program of this name is on PATH. Nothing is started. */
export function isInstalled(name: string): boolean {
  return (process.env.PATH ?? '').split(delimiter).some((folder) => isProgram(resolve(folder, name)));
}

interface ProgramChoice {
  program?: string;
}

/** `settings`, with a `program` that is a path made absolute, since the agent may be started in a checkout. */
export function locateProgram<Settings extends ProgramChoice>(settings: Settings, root: string): Settings {
  const { program } = settings;
  if (!program?.includes('/')) return settings;
  return { ...settings, program: resolve(root, program.replace(/^~(?=\/)/, homedir)) };
}

/** `settings` are those that `locateProgram` returns. */
export function requireInstalled({ name, program = name, help }: Agent, settings: ProgramChoice = {}): void {
  const wanted = settings.program ?? program;
  if (isAbsolute(wanted) ? isProgram(wanted) : isInstalled(wanted)) return;
  const fix = settings.program
    ? `Correct the agent's program, or remove it to use ${program} from PATH.`
    : `Install it with: ${help.install}`;
  const problem = isAbsolute(wanted) ? 'is not an executable file' : 'is not on PATH';
  throw new LoopError(`${wanted} ${problem}.\n  ${fix}`, EXIT.needsPerson);
}
