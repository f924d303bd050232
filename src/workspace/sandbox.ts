import { realpathSync } from 'node:fs';
import type { CommandRunner } from '../spec/commands/runner.ts';
import type { Runtime } from '../spec/runtime.ts';
import { UsageError } from '../sys/errors.ts';
import { unlessGone } from '../sys/files/deletable.ts';
import { oneLine } from '../sys/text/phrases.ts';

export interface Mount {
  path: string;
  access: 'read' | 'write';
}

const PROBE_MS = 10_000;

/** Runs a command under bubblewrap, with the machine as it is apart from `mounts`. A later mount wins. */
export function bubblewrap(mounts: Mount[]): string[] {
  const binds = mounts.flatMap(({ path, access }) => {
    // Bubblewrap cannot mount on a path that has an absolute link in it.
    const real = unlessGone(() => realpathSync(path)) ?? path;
    return [access === 'read' ? '--ro-bind-try' : '--bind-try', real, real];
  });
  return ['bwrap', '--dev-bind', '/', '/', ...binds, '--'];
}

/** Whether commands are to be sandboxed. It tries bubblewrap, which may be installed and still not be allowed. */
export async function useSandbox(
  setting: Runtime['sandbox'],
  runner: CommandRunner,
  warn: (message: string) => void,
): Promise<boolean> {
  if (setting === undefined || setting === 'none') return false;
  const [program, ...args] = bubblewrap([{ path: runner.temp.folder, access: 'read' }]) as [string, ...string[]];
  const { failure } = await runner.tryProgram(program, [...args, 'true'], { cwd: '/', timeoutMs: PROBE_MS });
  if (!failure) return true;

  const cause = `bubblewrap cannot be used: ${oneLine(failure, 300)}`;
  const fix = 'It needs Linux, the package bubblewrap, and permission to create user namespaces.';
  if (setting === 'required')
    throw new UsageError(`runtime.sandbox is required, and ${cause}\n  ${fix} To go on without it, set sandbox: auto.`);
  warn(`There is no sandbox, because ${cause}\n  ${fix}`);
  return false;
}
