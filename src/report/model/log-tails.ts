import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readLogTail } from '../../journal/attempt-log.ts';
import type { AttemptSummary, TargetHistory } from '../schema.ts';

const TAIL_LINES = 20;
const TAIL_BYTES = 3000;
const MAX_TAILS = 500;

/**
 * Gives attempts their logs. `targets` come in order of importance, and every target's last log comes before any
 * target's older ones, so a large report has the tails that matter most.
 */
export function addLogs(
  root: string,
  targets: TargetHistory[],
  pathOf: (attempt: AttemptSummary) => string | undefined,
): void {
  for (const attempt of targets.flatMap(({ attempts }) => attempts)) {
    const path = pathOf(attempt);
    if (path && existsSync(join(root, path))) attempt.log = { path, kept: true };
  }
  const keptLogs = targets.map(({ attempts }) => attempts.flatMap(({ log }) => (log?.kept ? log : [])).reverse());
  const byImportance = [...keptLogs.flatMap((logs) => logs.slice(0, 1)), ...keptLogs.flatMap((logs) => logs.slice(1))];
  for (const log of byImportance.slice(0, MAX_TAILS)) {
    log.tail = readLogTail(join(root, log.path), TAIL_LINES, TAIL_BYTES);
  }
}
