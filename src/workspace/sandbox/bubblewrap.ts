import { realpathSync } from 'node:fs';
import type { Processes } from '../../sys/processes/processes.ts';

/** What a sandboxed command finds at `path`. */
export type Mount = { path: string } & (
  | { access: 'read' | 'write' /** What stands in for it. */; source?: string }
  /** `layers` are read, the last one first. What is written goes to `upper`, or else to memory. */
  | { access: 'overlay'; layers: string[]; upper?: { folder: string; work: string } }
);

const PROBE_MS = 20_000;

// A sandbox inside this one, as codex and Chromium make, writes to /proc. With that capability, root could unmount.
const BASE = '--ro-bind / / --dev-bind /dev /dev --bind /proc /proc --cap-drop CAP_SYS_ADMIN'.split(' ');

/** Undefined for a path that is missing or out of reach. */
export function realPath(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

function argumentsOf(mount: Mount): string[] {
  const { path } = mount;
  if (mount.access !== 'overlay')
    return [mount.access === 'read' ? '--ro-bind-try' : '--bind-try', mount.source ?? path, path];
  const { layers, upper } = mount;
  const sources = layers.flatMap((layer) => ['--overlay-src', layer]);
  return [...sources, ...(upper ? ['--overlay', upper.folder, upper.work] : ['--tmp-overlay']), path];
}

/** The words that run a command with all read-only but `mounts`. The innermost mount wins, and of two alike, the later. */
export function bubblewrap(mounts: Mount[], variables: Record<string, string> = {}): string[] {
  // Bubblewrap cannot mount on a path that has an absolute link in it.
  const present = mounts.flatMap((mount) => {
    const path = realPath(mount.path);
    return path ? { ...mount, path } : [];
  });
  return [
    'bwrap',
    ...BASE,
    ...present.sort((a, b) => a.path.length - b.path.length).flatMap(argumentsOf),
    ...Object.entries(variables).flatMap((pair) => ['--setenv', ...pair]),
    '--',
  ];
}

/** Why bubblewrap cannot make these mounts here, if it cannot. It may be installed and still not be allowed. */
export async function tryMounts(processes: Processes, mounts: Mount[]): Promise<string | undefined> {
  const args = [...bubblewrap(mounts).slice(1), 'true'];
  return (await processes.tryProgram('bwrap', args, { cwd: '/', timeoutMs: PROBE_MS })).failure;
}
