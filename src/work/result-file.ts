import { existsSync, readFileSync, statSync } from 'node:fs';
import type { AttemptResult } from '../state/attempt-result.ts';
import { messageOf } from '../sys/errors.ts';
import { isObject } from '../sys/text/json.ts';
import { oneLine } from '../sys/text/phrases.ts';
import type { Secrets } from '../sys/text/secrets.ts';

const MAX_RESULT_BYTES = 64 * 1024;
const REPORTABLE = ['blocked', 'waiting', 'failed'] as const;

function textIn(value: unknown, maxLength: number): string | undefined {
  return (typeof value === 'string' && oneLine(value, maxLength)) || undefined;
}

/** Lays what a worker reported over what was observed of it. A claim of success changes nothing. */
function withReport(observed: AttemptResult, report: Record<string, unknown>): AttemptResult {
  const claimed = textIn(report.outcome, 20)?.toLowerCase();
  const reported = REPORTABLE.find((outcome) => outcome === claimed);
  if (claimed && !reported) return observed;
  const symptom = textIn(report.symptom, 200);
  const isFailure = symptom && observed.outcome === 'finished';
  return {
    ...observed,
    outcome: reported ?? (isFailure ? 'failed' : observed.outcome),
    ...(reported === 'failed' && { reportedFailure: true }),
    symptom: symptom ?? observed.symptom,
    reason: textIn(report.reason, 2000) ?? observed.reason,
  };
}

/** `observed`, amended by whatever the worker wrote to LOOP_RESULT_FILE. */
export function withResultFile(observed: AttemptResult, path: string, secrets: Secrets): AttemptResult {
  if (!existsSync(path)) return observed;
  try {
    if (statSync(path).size > MAX_RESULT_BYTES) throw new Error('it is larger than 64 KiB');
    const report: unknown = JSON.parse(secrets.mask(new TextDecoder().decode(readFileSync(path))).trim() || '{}');
    if (!isObject(report)) throw new Error('it is not a JSON object');
    return withReport(observed, report);
  } catch (error) {
    const reason = `LOOP_RESULT_FILE cannot be read: ${messageOf(error)}. Write it like {"outcome": "blocked", "reason": "why"}.`;
    return withReport(observed, { symptom: 'unreadable result file', reason });
  }
}
