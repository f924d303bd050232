import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { CommandOutput } from '../../spec/commands/runner.ts';
import type { Loop } from '../../spec/loop.ts';
import type { EvidenceSource } from '../../spec/schema.ts';
import { readLogTail } from '../../state/journal/attempt-log.ts';
import type { Standing, Standings } from '../../state/ledger/standings.ts';
import type { Target } from '../../state/target.ts';
import { textOf } from '../../sys/files/read.ts';
import { oneLine, printable } from '../../sys/text/phrases.ts';
import { triesSection } from '../numbers/tries.ts';
import { explanationIn } from '../verdicts/rows.ts';

const PREVIOUS_LINES = 40;

/** Anyone may write a row, so only a path to one of the loop's own logs or patches is followed. */
export const isOwnFile = (path: unknown): path is string =>
  typeof path === 'string' && /^\.loop\/\.?[\w-]+\/(runs\/\w+\/logs|held)\/\w+\.(log|patch)$/.test(path);

/** The path of the change that the last failure left, if it is still kept. */
export function refusedPatch({ lastTry }: Standing, root: string): string | undefined {
  const patch = lastTry?.patch;
  return isOwnFile(patch) && existsSync(resolve(root, patch)) ? resolve(root, patch) : undefined;
}

/** A section for each of `sources`, in order. */
async function gatherEvidence(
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

/** The section that follows them, if the target has failed before. Targets that failed together share a log, which is quoted once. */
function previousFailure({ failures, lastTry }: Standing, root: string, quotedLogs: Set<unknown>): string[] {
  const row = lastTry ?? failures.at(-1);
  if (!row || row.outcome === 'rejected') return [];
  const { symptom, reason, log } = explanationIn(row);
  const output = isOwnFile(log) && !quotedLogs.has(log) ? readLogTail(resolve(root, log), PREVIOUS_LINES) : '';
  quotedLogs.add(log);
  const lines = [symptom && `Symptom: ${symptom}`, reason && `Reason: ${reason}`, output].filter(Boolean);
  return [`## Previous failure\n\n${lines.join('\n')}\n`];
}

function notesOf({ notes = [], lastTry }: Standing): string[] {
  const title = lastTry?.outcome === 'rejected' ? 'A person has rejected the last change' : 'From a person';
  return notes.length > 0 ? [`## ${title}\n\n${notes.join('\n\n')}\n`] : [];
}

/** The text of LOOP_EVIDENCE_FILE. In a batch, each target's part has a heading. */
export async function evidenceFor(
  targets: Target[],
  { spec, root }: Loop,
  standings: Standings,
  run: (command: string, target: Target) => Promise<CommandOutput>,
): Promise<string> {
  const isBatch = targets.length > 1;
  // A source without a command reads the same for every target.
  const shared = isBatch ? spec.evidence_sources.filter(({ command }) => !command) : [];
  const own = spec.evidence_sources.filter((source) => !shared.includes(source));
  const gather = (sources: EvidenceSource[], target: Target): Promise<string[]> =>
    gatherEvidence(sources, (command) => run(command, target));

  const parts = await gather(shared, targets[0] as Target);
  const quotedLogs = new Set();
  for (const target of targets) {
    const standing = standings.of(target.id);
    const sections = [
      ...(await gather(own, target)),
      ...triesSection(standing.tried ?? [], ({ patch }) => (isOwnFile(patch) ? textOf(root, patch) : '')),
      ...previousFailure(standing, root, quotedLogs),
      ...notesOf(standing),
    ];
    parts.push(...(isBatch && sections.length > 0 ? [`# ${oneLine(target.id)}\n`] : []), ...sections);
  }
  return parts.join('\n');
}
