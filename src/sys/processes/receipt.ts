import { readFileSync } from 'node:fs';
import { unlessGone } from '../files/deletable.ts';

/** Where bash itself writes how a command ended, so that the result outlives a crash of this process. */
export interface Receipt {
  folder: string;
  label: string;
}

/**
 * Runs `$1` and writes the receipt. Then it waits on descriptor 3 for this process to answer. If that has died, the
 * output that it never read is saved too. It is one line, so that the command's errors count lines from 1.
 */
const SCRIPT = [
  '(eval "set --; $1") 2>&1 3<&-',
  'code=$?',
  'echo "$3 $code" 1<>"$2/receipt"',
  'trap "" PIPE',
  '{ echo >&3 && read -r _ <&3; } || { echo; dd bs=65536 count=1 <&1 >>"$2/unread"; }',
  'exit "$code"',
].join('; ');

/** What follows `bash -c` for a command that leaves a receipt. */
export function withReceipt(command: string, { folder, label }: Receipt): string[] {
  return [SCRIPT, 'bash', command, folder, label];
}

/** The exit code, and the output that the dead process never read. Undefined if the command did not end by itself. */
export function readReceipt({ folder, label }: Receipt): { exitCode: number; unread: string } | undefined {
  const read = (name: string): string => unlessGone(() => readFileSync(`${folder}/${name}`, 'utf8')) ?? '';
  const [written, code] = read('receipt').split(/\s/);
  // A code above 128 is the reaper's signal, not the command's result.
  if (written !== label || !(Number(code) <= 128)) return undefined;
  return { exitCode: Number(code), unread: read('unread').slice(0, -1) };
}
