import { resolve } from 'node:path';
import type { Assignment } from '../../journal/attempt.ts';
import { readLogTail } from '../../journal/attempt-log.ts';
import { printable } from '../../text/phrases.ts';
import { explanationIn } from './bookkeeping.ts';
import { ask } from './questions.ts';
import type { Run } from './run.ts';

const PREVIOUS_LINES = 40;

function previousFailure({ ledger, loop }: Run, id: string): string | undefined {
  const row = ledger.standings.of(id).failures.at(-1);
  if (!row) return undefined;
  const { symptom, reason, log } = explanationIn(row);
  // Anyone may write a row, so only a path to one of the loop's own logs is followed.
  const isOwnLog = log !== undefined && /^\.loop\/[\w-]+\/runs\/\w+\/logs\/\d+\.log$/.test(log);
  const output = isOwnLog ? readLogTail(resolve(loop.root, log), PREVIOUS_LINES) : '';
  return [symptom && `Symptom: ${symptom}`, reason && `Reason: ${reason}`, output].filter(Boolean).join('\n');
}

/** The text of LOOP_EVIDENCE_FILE: each source in order, then the previous failure. */
export async function gatherEvidence(run: Run, assignment: Assignment): Promise<string> {
  const sections: string[] = [];
  for (const { name, command } of run.loop.spec.evidence_sources) {
    if (!command) {
      sections.push(`## ${name}\n\nNo command gathers this. Look it up.\n`);
      continue;
    }
    // A failing command is evidence too: `gh pr checks` exits 1 for the very pull requests that need fixing.
    const { exitCode, timedOut, output } = await ask(run, command, assignment, { signal: run.controls.attemptSignal });
    const ending = timedOut ? '[timed out]\n' : exitCode === 0 ? '' : `[exit ${exitCode}]\n`;
    sections.push(`## ${name}\n\n${printable(output).trimEnd()}\n${ending}`);
  }
  const previous = previousFailure(run, assignment.target.id);
  if (previous !== undefined) sections.push(`## Previous failure\n\n${previous}\n`);
  return sections.join('\n');
}
