import type { Confinement, Variables } from '../../sys/processes/environment.ts';
import { Pipes } from '../../sys/processes/pipes.ts';
import type { Limits } from '../../sys/processes/process-tree.ts';
import { Processes } from '../../sys/processes/processes.ts';
import type { BashOptions, Exit, OutputHandlers } from '../../sys/processes/shell.ts';
import { runCommand } from '../../sys/processes/shell.ts';
import { Tail } from '../../sys/processes/tail.ts';
import type { CommandWords } from '../../sys/processes/terminal.ts';
import { runInTerminal } from '../../sys/processes/terminal.ts';
import { SharedLock } from '../../sys/shared-lock.ts';
import { Secrets } from '../../sys/text/secrets.ts';
import { AttemptFolders } from './attempt-files.ts';
import type { CommandContext } from './context.ts';
import type { Answer, Role } from './roles.ts';
import { answerOf, ROLES } from './roles.ts';
import { bashFor } from './script.ts';
import { ATTEMPT_VARIABLE, inheritedVariables, loopVariables, plainOutput } from './variables.ts';

export const OUTPUT_TAIL_BYTES = 64 * 1024;

export interface CommandOptions extends Limits, Pick<BashOptions, 'cwd' | 'stdinFile' | 'receipt'> {
  role: Role;
  /** Its stdout is data, and so is not masked. The caller masks what it stores or shows. */
  printsData?: boolean;
  context?: CommandContext;
  /** Variables other than the `LOOP_` ones. */
  env?: Variables;
  confinement?: Confinement;
  /** The agent that it runs, whose folder a sandbox opens. Its program may have another name. */
  agent?: string;
}

export interface CaptureOptions extends CommandOptions {
  onOutput?(chunk: Buffer): void;
  /** Gets stderr alone, whose order among the rest of the output is then not kept. */
  onErrorOutput?(chunk: Buffer): void;
}

export interface CommandResult extends Exit {
  answer: Answer;
}

export interface CommandOutput extends CommandResult {
  /** The last 64 KiB of all that it printed. */
  output: string;
}

/** Runs the commands of a spec, each with the variables of its role. */
export class CommandRunner extends Processes {
  readonly attemptFolders = new AttemptFolders(this.temp);
  readonly secrets = new Secrets();
  /** Every command but a worker shares it, so that a measurement can have the machine to itself. */
  readonly lock = new SharedLock();
  /** Told how long each command took. */
  onTimed?: (role: Role, ms: number) => void;
  /** Other systems can open /dev/stderr on Node's own. */
  readonly #pipes = process.platform === 'linux' ? new Pipes() : undefined;

  /** Runs a script, or a program such as an agent. Secrets are masked in its output, before anything can cut one in two. */
  run(command: string | CommandWords, options: CommandOptions & OutputHandlers): Promise<CommandResult> {
    return options.role === 'worker'
      ? this.#run(command, options)
      : this.lock.shared(() => this.#run(command, options));
  }

  async #run(command: string | CommandWords, options: CommandOptions & OutputHandlers): Promise<CommandResult> {
    const { role, confinement } = options;
    const stdout = ROLES[role].isParsed || options.printsData ? undefined : this.secrets.stream(options.onStdout);
    const stderr = options.onStderr && this.secrets.stream(options.onStderr);
    const watcher = confinement?.sandbox?.watch();
    const watched = (handle: (chunk: Buffer) => void) => (chunk: Buffer) => {
      watcher?.write(chunk);
      handle(chunk);
    };
    const handlers = {
      onStdout: stdout ? watched(stdout.write) : options.onStdout,
      onStderr: stderr && watched(stderr.write),
    };
    const startedAt = performance.now();
    const exit = await runCommand(
      typeof command === 'string' ? bashFor(command, ROLES[role]) : command,
      {
        ...options,
        ...handlers,
        ...this.taggedEnvironment(options),
        wrapper: this.wrapperFor([command].flat(), options),
      },
      this.#pipes,
    ).finally(() => {
      stdout?.end();
      stderr?.end();
    });
    this.onTimed?.(role, Math.round(performance.now() - startedAt));
    const denial = watcher?.explain();
    if (denial) (options.onStderr ?? options.onStdout)(Buffer.from(`\n${denial}\n`));
    if (exit.exitCode !== 0 && this.temp.isFull()) exit.isOutOfSpace = true;
    return { ...exit, answer: answerOf(role, exit) };
  }

  /** Like `run`, keeping the end of the output. */
  async capture(command: string, options: CaptureOptions): Promise<CommandOutput> {
    const tail = new Tail(OUTPUT_TAIL_BYTES);
    const onStdout = (chunk: Buffer): void => {
      tail.write(chunk);
      options.onOutput?.(chunk);
    };
    const onStderr = (chunk: Buffer): void => {
      onStdout(chunk);
      options.onErrorOutput?.(chunk);
    };
    const handlers = { onStdout, onStderr: options.onErrorOutput && onStderr };
    return { ...(await this.run(command, { ...options, ...handlers })), output: tail.text() };
  }

  /** Runs a program for the person at this terminal, outside any sandbox. What they leave running is theirs to end. */
  inTerminal(words: CommandWords, options: CommandOptions): Promise<void> {
    return runInTerminal(words, { ...options, env: this.#environment(options) });
  }

  /** The program, with its arguments, that a command runs under, if it has a sandbox. */
  wrapperFor(words: string[], { confinement, role, agent = '' }: CommandOptions): string[] | undefined {
    return confinement?.sandbox?.wrapper([agent, ...words].join(' '), role);
  }

  /** The whole environment of a new command, and the `NAME=value` in it by which its processes are found. */
  taggedEnvironment(options: CommandOptions): { env: Variables; tag: string } {
    const { variable, tag } = this.newTag();
    return { env: { ...this.#environment(options), ...variable }, tag };
  }

  override async close(): Promise<void> {
    await this.#pipes?.close();
    await super.close();
  }

  #environment({ role, context = {}, cwd, confinement, env }: CommandOptions): Variables {
    return {
      ...inheritedVariables(),
      ...confinement?.variables(),
      ...(ROLES[role].isParsed && plainOutput()),
      ...(ROLES[role].isPartOfAttempt && { [ATTEMPT_VARIABLE]: this.temp.token }),
      ...loopVariables(role, context),
      ...env,
      PWD: cwd,
    };
  }
}

export async function withRunner<Result>(use: (runner: CommandRunner) => Promise<Result>): Promise<Result> {
  const runner = new CommandRunner();
  try {
    return await use(runner);
  } finally {
    await runner.close();
  }
}
