import { existsSync, readFileSync } from 'node:fs';
import { shellQuote } from '../text/phrases.ts';

/** Where the shell itself records how a command ended, so that the result outlives a crash of this process. */
export interface Receipt {
  folder: string;
  label: string;
}

/** For the shell to run once the command has ended. See serve-script.ts. */
export function receiptScript({ folder, label }: Receipt): string {
  const prefix = shellQuote(folder);
  return `echo ${shellQuote(label)} "$__status" 1<>${prefix}/receipt; __unread=${prefix}/unread`;
}

/** The exit code, and the output that the dead process never read. Undefined if the command did not end by itself. */
export function readReceipt({ folder, label }: Receipt): { exitCode: number; unread: string } | undefined {
  const read = (name: string): string =>
    existsSync(`${folder}/${name}`) ? readFileSync(`${folder}/${name}`, 'utf8') : '';
  const [written, code] = read('receipt').split(/\s/);
  // A code above 128 is the reaper's signal, not the command's result.
  if (written !== label || !(Number(code) <= 128)) return undefined;
  return { exitCode: Number(code), unread: read('unread').replace(/\0.*\n/g, '') };
}
