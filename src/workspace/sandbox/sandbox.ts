import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Role } from '../../spec/commands/roles.ts';
import { isInside } from '../../sys/files/relocate.ts';
import { removeTree } from '../../sys/files/remove.ts';
import type { OutputWatcher, Sandbox } from '../../sys/processes/environment.ts';
import type { Mount } from './bubblewrap.ts';
import { bubblewrap, realPath } from './bubblewrap.ts';
import { credentialMounts, credentialVariables, neededBy, withoutSigning } from './credentials.ts';
import { DeniedWriteWatcher } from './denied-write.ts';
import type { AgentFiles } from './home.ts';
import { agentFiles, calls, packageCaches } from './home.ts';
import type { SandboxPolicy } from './policy.ts';
import { makeFolder } from './policy.ts';
import { Throwaways } from './throwaways.ts';

/** Where commands work: a folder of their own, or one in which their writes are thrown away. */
export type Place = { own: string } | { throwaway: string };

/** Commands of these roles take turns in one place. */
const KEEPING: Role[] = ['setup', 'discovery', 'proxy', 'check'];

/** These run what a worker wrote or chose. */
const DISTRUSTED: Role[] = ['worker', 'check', 'verify', 'proxy'];

/** A command that names a change's files is a new one each time. */
const MAX_KEEPING = 10;

const write = (path: string): Mount => ({ path, access: 'write' });

function keptFiles({ logins, conversations }: AgentFiles): Mount[] {
  // A file that is a mount of its own can be rewritten, but not replaced.
  const apart = logins.filter((path) => !conversations.some((folder) => isInside(path, folder)));
  return [...apart, ...conversations.map(makeFolder)].map(write);
}

/** The sandbox as the commands in one place find it. */
export class BubblewrapSandbox implements Sandbox {
  readonly #policy: SandboxPolicy;
  readonly #place: Place;
  readonly #caches: Throwaways;
  readonly #agents: Throwaways;
  readonly #hasRun = new Set<string>();

  /** `folder` is its own, and gets what is to be thrown away. */
  constructor(policy: SandboxPolicy, place: Place, folder: string) {
    this.#policy = policy;
    this.#place = place;
    this.#caches = new Throwaways(join(folder, 'caches'), policy.hasOverlays);
    this.#agents = new Throwaways(join(folder, 'agents'), policy.hasOverlays);
  }

  wrapper(command: string, role: Role): string[] {
    const { current, mounts, writable } = this.#policy;
    const { spec } = current.loop;
    const isClosed = (path: string): boolean => !writable.some((folder) => isInside(path, folder));
    const place = this.#place;
    // The user's own commands, on the user's own code, may need any login.
    const isTrusted = this.#policy.isOnlyLooking || !DISTRUSTED.includes(role);
    const agents = agentFiles().filter(({ programs }) => calls(command, programs));
    const isShown = isTrusted ? () => true : neededBy(command, role, spec);
    const apart = [
      ...credentialMounts(isShown, command, (path) => this.#caches.placeOf(path)),
      ...agents.flatMap(keptFiles),
    ];
    const ownMounts = apart.flatMap(({ path }) => realPath(path) ?? []);

    // What `setup` or a gate downloads or builds on its first run is there for the commands that follow.
    const keeps = KEEPING.includes(role) && !this.#hasRun.has(command) && this.#hasRun.size < MAX_KEEPING;
    if (keeps) this.#hasRun.add(command);
    const caches = packageCaches().filter(({ path }) => isClosed(path));
    const elsewhere = caches.flatMap(({ path, variable }) =>
      variable && !existsSync(path) ? [[variable, makeFolder(this.#caches.placeOf(path))] as const] : [],
    );
    const agentFolders = agents.flatMap(({ folders }) => folders).filter(({ path }) => isClosed(path));
    for (const { path } of agentFolders) makeFolder(path);

    return bubblewrap(
      [
        ...mounts,
        ...caches.flatMap((cache) => this.#caches.of(cache, keeps, ownMounts)),
        ...elsewhere.map(([, folder]) => write(folder)),
        ...agentFolders.flatMap((folder) => this.#agents.of(folder, false, ownMounts)),
        ...agents.flatMap(({ files = [] }) => files.filter(isClosed)).flatMap((path) => this.#agents.ofFile(path)),
        ...apart,
        ...writable.map(write),
        ...('own' in place ? [write(place.own)] : this.#caches.of({ path: place.throwaway }, role === 'proxy')),
      ],
      { ...Object.fromEntries(elsewhere), ...credentialVariables(isShown), ...(!isTrusted && withoutSigning(spec)) },
    );
  }

  writesOfTests(folder: string): string {
    if ('own' in this.#place) return folder;
    const top = this.#place.throwaway;
    return join(this.#caches.placeOf(realPath(top) ?? top), relative(top, folder));
  }

  watch(): OutputWatcher {
    const watcher = new DeniedWriteWatcher();
    return { write: watcher.write, explain: () => watcher.found && this.#policy.report(watcher.found) };
  }

  /** Forgets what agents wrote to their folders. */
  reset(): void {
    removeTree(this.#agents.folder);
  }
}
