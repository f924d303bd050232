import { existsSync, mkdirSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { extname, join, resolve } from 'node:path';
import type { CommandRunner } from '../../spec/commands/runner.ts';
import type { CurrentLoop } from '../../spec/loop.ts';
import { expectedError } from '../../sys/errors.ts';
import { isInside } from '../../sys/files/relocate.ts';
import type { Mount } from './bubblewrap.ts';
import { realPath, tryMounts } from './bubblewrap.ts';
import type { DeniedWrite } from './denied-write.ts';
import { describeDeniedWrite } from './denied-write.ts';
import { agentFiles, packageCaches } from './home.ts';
import { Throwaways } from './throwaways.ts';

/** To anyone but root, the files here seem to be a stranger's in the sandbox, and ssh then refuses to start. */
const SSH_INCLUDES = '/etc/ssh/ssh_config.d';

/** A folder must be there before it can be mounted. One that cannot be made is left for its user to complain of. */
export function makeFolder(path: string): string {
  try {
    if (!existsSync(path)) mkdirSync(path, { recursive: true });
  } catch (error) {
    if (!expectedError(error)) throw error;
  }
  return path;
}

/** Whether bubblewrap, the kernel and the file systems of these folders all allow overlays. */
async function allowsOverlays(runner: CommandRunner, folders: string[]): Promise<boolean> {
  const throwaways = new Throwaways(runner.temp.newPath('overlays-'), true);
  const mounts = folders.flatMap((path) => throwaways.of({ path }, true));
  return mounts.length > 0 && (await tryMounts(runner, mounts)) === undefined;
}

interface Options {
  /** Read-only even if they are in the temporary folder. */
  readOnly: string[];
  writable?: string[];
  /** The top of a project that is only looked at. It will need an overlay, and `writable` opens nothing in it. */
  lookedAt?: string;
  warn?(message: string): void;
}

/** What holds for every sandboxed command of a run. */
export class SandboxPolicy {
  readonly current: CurrentLoop;
  readonly hasOverlays: boolean;
  readonly mounts: Mount[];
  readonly #runner: CommandRunner;
  readonly #options: Options;
  readonly #reported = new Set<string>();

  private constructor(current: CurrentLoop, runner: CommandRunner, hasOverlays: boolean, options: Options) {
    this.current = current;
    this.hasOverlays = hasOverlays;
    this.#runner = runner;
    this.#options = options;
    const isRoot = process.getuid?.() === 0;
    this.mounts = [
      { path: homedir(), access: 'read' },
      ...['/tmp', tmpdir(), runner.temp.folder, ...(options.writable ?? [])].map(
        (path): Mount => ({ path, access: 'write' }),
      ),
      ...options.readOnly.map((path): Mount => ({ path, access: 'read' })),
      ...(isRoot ? [] : [{ path: SSH_INCLUDES, access: 'read', source: runner.temp.newFolder('empty-') } as const]),
    ];
  }

  static async open(current: CurrentLoop, runner: CommandRunner, options: Options): Promise<SandboxPolicy> {
    const throwaways = [...packageCaches(), ...agentFiles().flatMap(({ folders }) => folders)];
    const folders = [
      ...new Set([...throwaways.map(({ path }) => path), ...(options.lookedAt ? [options.lookedAt] : [])]),
    ];
    return new SandboxPolicy(current, runner, await allowsOverlays(runner, folders), options);
  }

  get isOnlyLooking(): boolean {
    return this.#options.lookedAt !== undefined;
  }

  /** `runtime.writable`, as absolute paths. One that is missing is made, as a folder unless it has an extension. */
  get writable(): string[] {
    const { root, spec } = this.current.loop;
    const { lookedAt } = this.#options;
    return (spec.runtime.writable ?? [])
      .map((entry) => resolve(root, isInside(entry, '~') ? join(homedir(), entry.slice(1)) : entry))
      .filter((path) => !lookedAt || !isInside(realPath(path) ?? path, lookedAt))
      .map((path) => (extname(path) ? path : makeFolder(path)));
  }

  /** Words for a denied write, of which the user is warned once. Nothing would allow one to another checkout. */
  report(denied: DeniedWrite): string | undefined {
    if (isInside(denied.path, this.#runner.temp.folder)) return undefined;
    const { root, spec } = this.current.loop;
    const message = this.#runner.secrets.mask(describeDeniedWrite(denied, root, spec.runtime.writable ?? []));
    const line = message.slice(message.lastIndexOf('writable: '));
    if (!this.#reported.has(line)) this.#options.warn?.(message);
    this.#reported.add(line);
    return message;
  }
}
