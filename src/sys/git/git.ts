import { LoopError } from '../errors.ts';
import type { Variables } from '../processes/environment.ts';
import type { Processes } from '../processes/processes.ts';
import type { ProgramOptions, ProgramResult } from '../processes/program.ts';
import { loginSettings } from './login.ts';

/** Long enough to check out a very large repository. */
const TIME_LIMIT_MS = 10 * 60_000;

// The loop's gates are its checks, so no hook runs.
const NO_HOOKS = 'core.hooksPath=/dev/null';

// No background job may be left to hold a lock.
const SETTINGS = [
  'rerere.enabled=false',
  'gc.auto=0',
  'maintenance.auto=false',
  'core.fsmonitor=false',
  'submodule.recurse=false',
  'core.quotePath=false',
  'core.safecrlf=false',
];

/** Set when create-loop is started from a hook or an alias, these would point git at the wrong repository. */
export const WITHOUT_REPOSITORY: Variables = {
  GIT_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_IMPLICIT_WORK_TREE: undefined,
  GIT_COMMON_DIR: undefined,
  GIT_INDEX_FILE: undefined,
  GIT_OBJECT_DIRECTORY: undefined,
  GIT_ALTERNATE_OBJECT_DIRECTORIES: undefined,
  GIT_QUARANTINE_PATH: undefined,
  GIT_SHALLOW_FILE: undefined,
  GIT_GRAFT_FILE: undefined,
  GIT_NAMESPACE: undefined,
  GIT_PREFIX: undefined,
  GIT_CONFIG: undefined,
};

export interface GitOptions extends Partial<ProgramOptions> {
  cwd: string;
  /** More settings, as `name=value`. */
  settings?: string[];
  /** Leaves the project's `core.hooksPath` as it is. */
  hooks?: boolean;
}

/** Runs git in one place. Every call has a time limit, and ends when the signal aborts. */
export class Git {
  readonly runner: Processes;
  readonly #options: GitOptions;

  constructor(runner: Processes, options: GitOptions) {
    this.runner = runner;
    this.#options = options;
  }

  /** The same, with other options. Variables are added to those that it has. */
  with(options: Partial<GitOptions>): Git {
    return new Git(this.runner, { ...this.#options, ...options, env: { ...this.#options.env, ...options.env } });
  }

  /** A failure is part of the result. */
  try(...args: string[]): Promise<ProgramResult> {
    const env = { ...WITHOUT_REPOSITORY, GIT_TERMINAL_PROMPT: '0', ...this.#options.env };
    const settings = [
      ...(this.#options.hooks ? [] : [NO_HOOKS]),
      ...SETTINGS,
      ...(this.#options.settings ?? []),
      ...loginSettings(env),
    ].flatMap((setting) => ['-c', setting]);
    return this.runner.tryProgram('git', ['--no-optional-locks', ...settings, ...args], {
      timeoutMs: TIME_LIMIT_MS,
      ...this.#options,
      env,
    });
  }

  async run(...args: string[]): Promise<string> {
    const { stdout, failure } = await this.try(...args);
    if (failure) throw new GitError(failure);
    return stdout;
  }

  /** For a command that is given `-z`. */
  async names(...args: string[]): Promise<string[]> {
    return (await this.run(...args)).split('\0').filter(Boolean);
  }

  /** Runs a command that is given `-z --stdin`, unless there is nothing to give it. */
  async feed(names: string[], ...args: string[]): Promise<void> {
    if (names.length > 0) await this.with({ input: names.map((name) => `${name}\0`).join('') }).run(...args);
  }

  async succeeds(...args: string[]): Promise<boolean> {
    return (await this.try(...args)).failure === undefined;
  }
}

/** What git said when it failed. */
export class GitError extends LoopError {}
