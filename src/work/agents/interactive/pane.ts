import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { CommandOptions, CommandRunner } from '../../../spec/commands/runner.ts';
import { LoopError } from '../../../sys/errors.ts';
import { unlessGone } from '../../../sys/files/deletable.ts';
import { removeTree } from '../../../sys/files/remove.ts';
import type { Variables } from '../../../sys/processes/environment.ts';
import type { ProgramResult } from '../../../sys/processes/program.ts';
import type { TempFolderId } from '../../../sys/processes/temp-folder.ts';
import type { CommandWords } from '../../../sys/processes/terminal.ts';
import { runInTerminal } from '../../../sys/processes/terminal.ts';
import { terminate } from '../../../sys/processes/terminate.ts';
import { oneLine, shellQuote } from '../../../sys/text/phrases.ts';

// A run has one tmux server, with a session of one pane for each attempt. It carries the run's tag, so it ends with the run.

const TMUX_MS = 30_000;

/** In place of the user's own, whose plugins could save these sessions or start others. */
const CONFIGURATION = `set -s exit-empty off
set -s escape-time 10
set -g default-terminal screen-256color
set -g history-limit 5000
set -g status-format[0] '#{@title}#[align=right]Ctrl-Q leaves it running '
bind -n C-q detach-client
`;

const socketOf = ({ folder }: TempFolderId): string => join(folder, 'tmux');
const folderOf = ({ folder }: TempFolderId, name: string): string => join(folder, `pane-${name}`);

export interface PaneOptions extends CommandOptions {
  /** Letters and digits. */
  name: string;
  title: string;
}

/** The server has this process's environment, so only what differs is written down, and no secret is. */
function script(words: string[], cwd: string, env: Variables, exitFile: string): string {
  const inherited = Object.keys(process.env).filter((name) => env[name] === undefined);
  // Without TMUX, an agent that uses tmux gets a server of its own.
  const unset = [...inherited.filter((name) => name !== 'TERM'), 'TMUX', 'TMUX_PANE'].flatMap((name) => ['-u', name]);
  const set = Object.entries(env).flatMap(([name, value]) =>
    value === undefined || value === process.env[name] ? [] : `${name}=${value}`,
  );
  const command = ['env', ...unset, ...set, ...words].map(shellQuote).join(' ');
  // The pane outlasts the command, so that its last screen can be read.
  return `trap : INT QUIT\ncd ${shellQuote(cwd)} && ${command}\necho $? >${shellQuote(exitFile)}\nexec cat >/dev/null\n`;
}

/** A program on a terminal of its own, which a person can visit. */
export class Pane {
  readonly #runner: CommandRunner;
  readonly #name: string;
  readonly #tag: string;
  readonly #folder: string;

  private constructor(runner: CommandRunner, name: string, tag: string) {
    this.#runner = runner;
    this.#name = name;
    this.#tag = tag;
    this.#folder = folderOf(runner.temp, name);
  }

  static async open(runner: CommandRunner, words: CommandWords, options: PaneOptions): Promise<Pane> {
    const { env, tag } = runner.taggedEnvironment(options);
    const pane = new Pane(runner, options.name, tag);
    const confined = [...(runner.wrapperFor(words, options) ?? []), ...words];
    const start = join(pane.#folder, 'start.sh');
    const configuration = join(pane.#folder, 'tmux.conf');
    mkdirSync(pane.#folder, { recursive: true });
    writeFileSync(start, script(confined, options.cwd, env, join(pane.#folder, 'exit')));
    writeFileSync(configuration, CONFIGURATION);
    // The spaces keep tmux from taking the title for an option, or its end for that of a command.
    const title = ` ${oneLine(options.title, 200).replaceAll('#', '##')} `;
    const { failure } = await pane.#tmux(
      ...['-f', configuration, 'new-session', '-d', '-s', options.name, '-x', '120', '-y', '40', '/bin/sh', start],
      ...[';', 'set-option', '-t', pane.#target, '@title', title],
    );
    if (!failure) return pane;
    await pane.close();
    throw new LoopError(`tmux could not open a pane: ${oneLine(failure, 300)}\n  Its socket needs a short TMPDIR.`);
  }

  /** Undefined while the program runs. */
  exitCode(): number | undefined {
    const text = unlessGone(() => readFileSync(join(this.#folder, 'exit'), 'utf8'));
    return text ? Number(text) : undefined;
  }

  /** With secrets masked. Undefined once somebody has closed the pane. */
  async screen({ withHistory = false } = {}): Promise<string | undefined> {
    const history = withHistory ? ['-S', '-'] : [];
    const { stdout, failure } = await this.#tmux('capture-pane', '-p', '-J', ...history, '-t', this.#target);
    return failure ? undefined : this.#runner.secrets.mask(stdout);
  }

  /** Ends the program and all that it started. Whoever is visiting is sent back. */
  async close(): Promise<void> {
    removeTree(this.#folder);
    await this.#tmux('kill-session', '-t', this.#target);
    await terminate(this.#tag);
  }

  get #target(): string {
    return `=${this.#name}:`;
  }

  /** It takes no signal, since ending the call that started the server would end every pane. */
  #tmux(...args: string[]): Promise<ProgramResult> {
    const socket = socketOf(this.#runner.temp);
    return this.#runner.tryProgram('tmux', ['-u', '-S', socket, ...args], { cwd: '/', timeoutMs: TMUX_MS });
  }
}

export const hasPane = (temp: TempFolderId, name: string): boolean => existsSync(folderOf(temp, name));

/** Shows another process's pane on this terminal, until the person detaches or the pane closes. */
export function visitPane(temp: TempFolderId, name: string, signal?: AbortSignal): Promise<void> {
  const words: CommandWords = ['tmux', '-S', socketOf(temp), 'attach-session', '-t', `=${name}`];
  return runInTerminal(words, { cwd: '/', env: { ...process.env, TMUX: undefined }, signal });
}
