import { LoopError } from '../errors.ts';
import type { Variables } from './environment.ts';
import { type Forked, forkOwnCommand } from './fork.ts';
import type { ProgramOptions, ProgramResult } from './program.ts';
import { runProgram } from './program.ts';
import { TempFolder } from './temp-folder.ts';
import { tagVariable } from './terminate.ts';

/** Starts every process of one run, and ends them. Closing it leaves the processes of any other run alone. */
export class Processes {
  readonly temp = new TempFolder();
  #started = 0;

  /** Runs a program for create-loop's own purposes. A failure is part of the result. */
  tryProgram(file: string, args: string[], options: ProgramOptions): Promise<ProgramResult> {
    const { variable, tag } = this.newTag();
    const env = { ...options.env, ...(!options.outlivesCrash && variable) };
    return runProgram(file, args, { ...options, env }, tag);
  }

  /** Returns a program's stdout, or throws what it complained of. */
  async program(file: string, args: string[], options: ProgramOptions): Promise<string> {
    const { stdout, failure } = await this.tryProgram(file, args, options);
    if (failure) throw new LoopError(failure);
    return stdout;
  }

  /** Starts another create-loop, with a channel to it. */
  fork<Sent extends object, Received>(
    args: string[],
    env: Variables,
    onMessage: (message: Received) => void,
  ): Forked<Sent> {
    return forkOwnCommand(args, { ...env, ...this.newTag().variable }, onMessage);
  }

  /** Ends every process that it started, and removes its temporary folder. */
  close(): Promise<void> {
    return this.temp.close();
  }

  /** The variable by which a new command's processes are found, and the same as `NAME=value`. */
  protected newTag(): { variable: Variables; tag: string } {
    // The dot keeps one id from being the start of another.
    const [name, id] = [tagVariable(this.temp.token), `${++this.#started}.`];
    return { variable: { [name]: id }, tag: `${name}=${id}` };
  }
}
