import { type CommandOptions, type CommandResult, runCommand, type Variables } from './command.ts';
import { Tail } from './tail.ts';

const TAIL_BYTES = 64 * 1024;

/** Keeps the caller's colour, pager and locale settings out of output that will be parsed. */
export const PLAIN_OUTPUT: Variables = {
  NO_COLOR: '1',
  FORCE_COLOR: undefined,
  CLICOLOR_FORCE: undefined,
  GH_FORCE_TTY: undefined,
  GREP_OPTIONS: undefined,
  COLUMNS: undefined,
  LANGUAGE: undefined,
  TERM: 'dumb',
  PAGER: 'cat',
  GH_PAGER: 'cat',
  GIT_PAGER: 'cat',
  LC_ALL: process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8',
};

export interface Captured extends CommandResult {
  stdout: Buffer;
  /** Its last 64 KiB. */
  stderr: string;
}

/** Runs a command for its stdout. One that prints more than `maxBytes` is ended, and `tooLarge` is thrown. */
export async function captureStdout(
  command: string,
  options: CommandOptions & { maxBytes: number; tooLarge: () => Error },
): Promise<Captured> {
  const chunks: Buffer[] = [];
  const stderr = new Tail(TAIL_BYTES);
  let length = 0;
  const onStdout = (chunk: Buffer): void => {
    length += chunk.length;
    if (length > options.maxBytes) throw options.tooLarge();
    chunks.push(chunk);
  };
  const result = await runCommand(command, { ...options, onStdout, onStderr: stderr.write });
  return { ...result, stdout: Buffer.concat(chunks), stderr: stderr.text() };
}

/** Runs a command for its exit code, keeping the last 64 KiB of all that it prints. */
export async function captureTail(
  command: string,
  options: CommandOptions,
): Promise<CommandResult & { output: string }> {
  const tail = new Tail(TAIL_BYTES);
  const result = await runCommand(command, { ...options, onStdout: tail.write });
  return { ...result, output: tail.text() };
}
