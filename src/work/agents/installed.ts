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

/** `settings` for an agent that may be started in a checkout: with the project's root, and an absolute `program`. */
export function locateProgram<Settings extends ProgramChoice>(
  settings: Settings,
  root: string,
): Settings & { root: string } {
  const { program } = settings;
  if (!program?.includes('/')) return { ...settings, root };
  return { ...settings, root, program: resolve(root, program.replace(/^~(?=\/)/, homedir)) };
}

/** `settings` are those that `locateProgram` returns. */
export function requireInstalled({ name, program = name, help }: Agent, settings: ProgramChoice = {}): void {
  const wanted = settings.program ?? program;
  if (isAbsolute(wanted) ? isProgram(wanted) : isInstalled(wanted)) return;
  const orDefault = name === 'acp' ? '' : `, or remove it to use ${program} from PATH`;
  const fix = settings.program ? `Correct the agent's program${orDefault}.` : `Install it with: ${help.install}`;
  const problem = isAbsolute(wanted) ? 'is not an executable file' : 'is not on PATH';
  throw new LoopError(`${wanted} ${problem}.\n  ${fix}`, EXIT.needsPerson);
}
