import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { EXIT, LoopError } from '../errors.ts';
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

export function requireInstalled({ name, program = name, help }: Agent): void {
  if (isInstalled(program)) return;
  throw new LoopError(`${program} is not on PATH.\n  Install it with: ${help.install}`, EXIT.needsPerson);
}
