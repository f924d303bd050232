import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { CommandOutput } from '../../exec/runner.ts';
import { readLogTail } from '../../journal/attempt-log.ts';
import type { Standing } from '../../ledger/standings.ts';
import type { EvidenceSource } from '../../spec/schema.ts';
import { printable } from '../../text/phrases.ts';
import { explanationIn } from '../rows.ts';

const PREVIOUS_LINES = 40;

/** Anyone may write a row, so only a path to one of the loop's own logs or patches is followed. */
const isOwnFile = (path: unknown): path is string =>
  typeof path === 'string' && /^\.loop\/[\w-]+\/runs\/\w+\/logs\/\d+\.(log|patch)$/.test(path);

/** The path of the change that the last failure left, if it is still kept. */
export function refusedPatch({ failures }: Standing, root: string): string | undefined {
  const patch = failures.at(-1)?.patch;
  return isOwnFile(patch) && existsSync(resolve(root, patch)) ? resolve(root, patch) : undefined;
}

/** The text of LOOP_EVIDENCE_FILE for each of `sources`, in order. */
export async function gatherEvidence(
  sources: EvidenceSource[],
  run: (command: string) => Promise<CommandOutput>,
): Promise<string[]> {
  const sections: string[] = [];
  for (const { name, command } of sources) {
    if (!command) {
      sections.push(`## ${name}\n\nNo command gathers this. Look it up.\n`);
      continue;
    }
    // A failing command is evidence too: `gh pr checks` exits 1 for the very pull requests that need fixing.
    const { exitCode, timedOut, output } = await run(command);
    const ending = timedOut ? '[timed out]\n' : exitCode === 0 ? '' : `[exit ${exitCode}]\n`;
    sections.push(`## ${name}\n\n${printable(output).trimEnd()}\n${ending}`);
  }
  return sections;
}

/** The section that follows them, if the target has failed before. */
export function previousFailure({ failures }: Standing, root: string): string[] {
  const row = failures.at(-1);
  if (!row) return [];
  const { symptom, reason, log } = explanationIn(row);
  const output = isOwnFile(log) ? readLogTail(resolve(root, log), PREVIOUS_LINES) : '';
  const lines = [symptom && `Symptom: ${symptom}`, reason && `Reason: ${reason}`, output].filter(Boolean);
  return [`## Previous failure\n\n${lines.join('\n')}\n`];
}
