import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { unlessGone } from '../../sys/files/deletable.ts';
import { cutTo, printable } from '../../sys/text/phrases.ts';
import type { LogExcerpt, TargetHistory } from '../schema.ts';
import type { Attempts } from './attempts.ts';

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

/** A batch's log ends with why each of its files was dropped. A target gets its own file's part, or else the worker's. */
export function tailsOfBatch(log: string): (id: string) => string {
  const [worker = '', ...dropped] = log.split(/^(?=\[landing\] Dropped )/m);
  const byFile = new Map(dropped.map((part) => [/Dropped (.*?)\. /.exec(part)?.[1], tailOf(part)]));
  const shared = tailOf(worker);
  return (id) => byFile.get(id) ?? shared;
}

/** Notes which attempts' logs are still there. */
export function findLogs(root: string, targets: TargetHistory[], known: Attempts): void {
  for (const attempt of targets.flatMap(({ attempts }) => attempts)) {
    const path = known.logPathOf(attempt);
    if (path && existsSync(join(root, path))) attempt.log = { path, kept: true };
  }
}

/**
 * Gives the logs that were found their last lines, and returns how many did not fit. `targets` come in order of importance, and every target's
 * last log comes before any target's older ones.
 */
export function addLogs(root: string, targets: TargetHistory[], known: Attempts): number {
  const keptLogsOf = ({ id, attempts }: TargetHistory): { id: string; log: LogExcerpt; isShared: boolean }[] =>
    attempts.flatMap((each) => (each.log?.kept ? { id, log: each.log, isShared: known.isShared(each) } : [])).reverse();
  const passedOver = new Set(targets.filter(({ status }) => status === 'resolved').slice(MAX_RESOLVED));
  const keptLogs = targets.filter((target) => !passedOver.has(target)).map(keptLogsOf);
  const unread = [...passedOver].flatMap(keptLogsOf).length;
  const byImportance = [...keptLogs.flatMap((logs) => logs.slice(0, 1)), ...keptLogs.flatMap((logs) => logs.slice(1))];
  // The targets of a batch share one log.
  const tails = new Map<string, (id: string) => string>();
  let room = MAX_BYTES;
  for (const [index, { id, log, isShared }] of byImportance.entries()) {
    const read = (): string => unlessGone(() => readFileSync(join(root, log.path), 'utf8')) ?? '';
    if (isShared && !tails.has(log.path)) tails.set(log.path, tailsOfBatch(read()));
    const tail = tails.get(log.path)?.(id) ?? tailOf(read());
    room -= Buffer.byteLength(tail);
    if (room < 0) return unread + byImportance.length - index;
    log.tail = tail;
  }
  return unread;
}
