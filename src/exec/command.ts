import { shellQuote } from '../text/phrases.ts';
import { type Receipt, receiptScript } from './receipt.ts';
import { Shell } from './shell.ts';
import { afterAwake } from './timers.ts';
import { closeWorkspace } from './workspace.ts';

/** Variables to add to the inherited environment. `undefined` removes one. */
export type Variables = Record<string, string | undefined>;

export interface CommandOptions {
  cwd: string;
  env?: Variables;
  timeoutMs?: number;
  /** Aborting ends the command's whole process tree, then rejects with the signal's reason. */
  signal?: AbortSignal;
  /** A file to give as stdin, which is otherwise closed. */
  stdinFile?: string;
  receipt?: Receipt;
}

export interface OutputHandlers {
  onStdout: (chunk: Buffer) => void;
  /** Without it, stderr is merged into stdout. */
  onStderr?: (chunk: Buffer) => void;
}

export interface CommandResult {
  exitCode: number;
  timedOut: boolean;
}

const idleShells: Shell[] = [];

function takeShell(): Shell {
  let shell = idleShells.pop();
  while (shell && !shell.usable) shell = idleShells.pop();
  return shell ?? new Shell();
}

function scriptFor(command: string, { cwd, env = {}, stdinFile }: CommandOptions): string {
  let script = `cd -- ${shellQuote(cwd)} || exit 126; `;
  for (const [name, value] of Object.entries(env)) {
    script += value === undefined ? `unset ${name}; ` : `export ${name}=${shellQuote(value)}; `;
  }
  return `${script}eval ${shellQuote(command)}${stdinFile ? ` <${shellQuote(stdinFile)}` : ''}`;
}

/** Runs a user's command under bash with pipefail. Nothing that it starts is left running when this settles. */
export async function runCommand(command: string, options: CommandOptions & OutputHandlers): Promise<CommandResult> {
  const { signal, timeoutMs, receipt, onStdout, onStderr } = options;
  signal?.throwIfAborted();
  const shell = takeShell();
  let timedOut = false;
  const end = (): void => void shell.end();
  const cancelTimer =
    timeoutMs === undefined
      ? undefined
      : afterAwake(timeoutMs, () => {
          timedOut = shell.usable;
          end();
        });
  signal?.addEventListener('abort', end);
  try {
    const after = receipt ? receiptScript(receipt) : '';
    const exitCode = await shell.run({ script: scriptFor(command, options), after, onStdout, onStderr });
    signal?.throwIfAborted();
    return { exitCode, timedOut };
  } finally {
    cancelTimer?.();
    signal?.removeEventListener('abort', end);
    if (shell.usable) idleShells.push(shell);
  }
}

/** Ends every process that this one started and removes its temporary folder. Later commands start afresh. */
export async function closeShells(): Promise<void> {
  for (const shell of idleShells.splice(0)) shell.dismiss();
  await closeWorkspace();
}
