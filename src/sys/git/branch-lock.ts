import { randomUUID } from 'node:crypto';
import { readlinkSync, symlinkSync, unlinkSync } from 'node:fs';
import { rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { unlessGone, writeInFolder } from '../files/deletable.ts';
import { namesIn } from '../files/read.ts';
import { isPresent } from '../files/walk.ts';
import { processStartTime } from '../processes/process-table.ts';
import type { Repository } from './repository.ts';

const FOLDER = 'create-loop-queue';
const POLL_MS = 50;
/** The number of a ticket whose owner is still picking one. It sorts before every other. */
const PICKING = 0;
/** Numbers are padded, so that tickets sort by name. */
const DIGITS = 12;

/** Whether a loop holds the lock, waits for it, or died with it. */
export const isBranchLockInUse = ({ gitFolder }: Repository): boolean => isPresent(join(gitFolder, FOLDER));

/**
 * A mutex between the loops of one repository, served in order of arrival so that none starves (Lamport's bakery).
 * Each ticket is a file that names its process, so a dead holder is passed over.
 */
export async function withBranchLock<Result>(
  { gitFolder }: Repository,
  signal: AbortSignal,
  use: () => Promise<Result>,
): Promise<Result> {
  const folder = join(gitFolder, FOLDER);
  const owner = `${process.pid}-${randomUUID()}`;
  const take = (number: number): string => {
    const name = `${String(number).padStart(DIGITS, '0')}-${owner}`;
    writeInFolder(join(folder, name), () => symlinkSync(String(processStartTime(process.pid)), join(folder, name)));
    return name;
  };
  const drop = (name: string): void => void unlessGone(() => unlinkSync(join(folder, name)));
  const isHeld = (name: string): boolean => {
    const startTime = unlessGone(() => readlinkSync(join(folder, name)));
    if (startTime !== processStartTime(Number(name.split('-')[1]))) drop(name);
    return isPresent(join(folder, name));
  };

  const picking = take(PICKING);
  const ticket = take(1 + Math.max(PICKING, ...namesIn(folder).map((name) => Number.parseInt(name, 10))));
  drop(picking);
  try {
    for (let ahead = [picking]; ahead.length > 0; ) {
      ahead = namesIn(folder).filter((name) => name < ticket);
      if (ahead.filter(isHeld).length > 0) await sleep(POLL_MS);
      signal.throwIfAborted();
    }
    return await use();
  } finally {
    drop(ticket);
    // It fails, rightly, if another loop has a ticket there.
    await rmdir(folder).catch(() => {});
  }
}
