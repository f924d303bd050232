import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { unlessGone } from '../../sys/files/deletable.ts';
import { cutTo, printable } from '../../sys/text/phrases.ts';
import type { AttemptSummary, LogExcerpt, TargetHistory } from '../schema.ts';

const TAIL_LINES = 20;
const MAX_LINE_LENGTH = 300;
const MAX_BYTES = 5_000_000;
/** The log of a target that has been resolved is seldom read. */
const MAX_RESOLVED = 2000;

/** A counter rewrites its line with `\r`. What was written first is kept as well, since that may be the error. */
function withoutCounter(line: string): string {
  if (!line.includes('\r')) return line;
  const versions = line.split('\r').filter((version) => version.trim());
  return (versions.length > 2 ? [versions[0], '…', versions.at(-1)] : versions).join(' ');
}

/** A log's last lines. A long one keeps its start, and each cut is marked. */
export function tailOf(log: string): string {
  const lines = log.split('\n').filter((line) => line.trim());
  const tail = printable(lines.slice(-TAIL_LINES).map(withoutCounter).join('\n'))
    .split('\n')
    .map((line) => cutTo(line.trimEnd(), MAX_LINE_LENGTH));
  return (lines.length > TAIL_LINES ? ['…', ...tail] : tail).join('\n');
}

/**
 * Gives attempts their logs, and returns how many did not fit. `targets` come in order of importance, and every target's
 * last log comes before any target's older ones.
 */
export function addLogs(
  root: string,
  targets: TargetHistory[],
  pathOf: (attempt: AttemptSummary) => string | undefined,
): number {
  for (const attempt of targets.flatMap(({ attempts }) => attempts)) {
    const path = pathOf(attempt);
    if (path && existsSync(join(root, path))) attempt.log = { path, kept: true };
  }
  const keptLogsOf = ({ attempts }: TargetHistory): LogExcerpt[] =>
    attempts.flatMap(({ log }) => (log?.kept ? log : [])).reverse();
  const passedOver = new Set(targets.filter(({ status }) => status === 'resolved').slice(MAX_RESOLVED));
  const keptLogs = targets.filter((target) => !passedOver.has(target)).map(keptLogsOf);
  const unread = [...passedOver].flatMap(keptLogsOf).length;
  const byImportance = [...keptLogs.flatMap((logs) => logs.slice(0, 1)), ...keptLogs.flatMap((logs) => logs.slice(1))];
  // The targets of a batch share one log.
  const tails = new Map<string, string>();
  let room = MAX_BYTES;
  for (const [index, log] of byImportance.entries()) {
    const tail = tails.get(log.path) ?? tailOf(unlessGone(() => readFileSync(join(root, log.path), 'utf8')) ?? '');
    tails.set(log.path, tail);
    room -= Buffer.byteLength(tail);
    if (room < 0) return unread + byImportance.length - index;
    log.tail = tail;
  }
  return unread;
}
