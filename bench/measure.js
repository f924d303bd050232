import { spawnSync } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const CLI = fileURLToPath(new URL('../dist/cli.cjs', import.meta.url));

/** The environment for anything timed. Extra certificates slow every Node start almost threefold. */
export const ENV = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };

/** Calls `work` with an empty folder, and removes the folder afterwards. */
export async function inScratch(work) {
  const folder = mkdtempSync(join(realpathSync(tmpdir()), 'loop-bench-'));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Runs `[file, ...args]` once and returns the milliseconds it took. A command that fails has no time. */
export function time([file, ...args], { cwd, exitCode = 0 } = {}) {
  const startedAt = performance.now();
  const { status, stderr, error } = spawnSync(file, args, { cwd, env: ENV, stdio: ['ignore', 'ignore', 'pipe'] });
  if (status !== exitCode) throw new Error(`${file} ${args.join(' ')} exited ${status}: ${error ?? stderr}`);
  return performance.now() - startedAt;
}

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/**
 * The median milliseconds of each named command. They take turns, so that a busy moment slows all of them alike.
 * `before` runs ahead of each one, untimed.
 */
export function medians(commands, { runs = 5, before, ...options } = {}) {
  const samples = Object.keys(commands).map((name) => [name, []]);
  for (let run = 0; run < runs; run++) {
    for (const [name, times] of samples) {
      before?.(name);
      times.push(time(commands[name], options));
    }
  }
  return Object.fromEntries(samples.map(([name, times]) => [name, median(times)]));
}

/** Prints one result as a ratio to its peer. A ratio past `atMost` makes the process exit 1. */
export function printRatio({ name, value, peer, peerValue, atMost, unit = 'ms' }) {
  const ratio = value / peerValue;
  const isMet = atMost === undefined || ratio <= atMost;
  const figures = `${Math.round(value)} / ${Math.round(peerValue)} ${unit}`;
  const columns = [
    name.padEnd(44),
    `${ratio.toFixed(2)} x ${peer}`.padEnd(28),
    (atMost ? `at most ${atMost}` : '').padEnd(12),
  ];
  console.log(...columns, (!atMost ? '' : isMet ? 'ok' : 'MISS').padEnd(5), figures);
  if (!isMet) process.exitCode = 1;
}
