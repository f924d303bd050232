import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, existsSync, constants as fileConstants, openSync, writeSync } from 'node:fs';
import { Socket } from 'node:net';
import { constants } from 'node:os';
import { join } from 'node:path';
import { LoopError } from '../errors.ts';
import { splitAtMarker } from './marked-stream.ts';
import { SERVE_SCRIPT } from './serve-script.ts';
import { signalGroup, tagVariable, terminate } from './terminate.ts';
import { workspace } from './workspace.ts';

/** An outer loop's variables would mislead this loop's commands. */
const LOOP_VARIABLE = /^LOOP_(TARGET_|STATE_|VAR_|(ROUND|ATTEMPT|ITERATION|WRITE_MODE|\w+_FILES?)$)/;

export interface Job {
  script: string;
  /** Runs in the shell itself once the job has ended, with its exit code in `$__status`. */
  after: string;
  onStdout: (chunk: Buffer) => void;
  /** Without it, stderr is merged into stdout. */
  onStderr?: (chunk: Buffer) => void;
}

let shellsStarted = 0;

/** A long-lived bash that runs one job at a time, each in a subshell. */
export class Shell {
  /** False once it has been ended, or has died. */
  usable = true;
  readonly #child: ChildProcess;
  readonly #tag: string;
  readonly #jobFile: number;
  readonly #pipes: Socket[] = [];
  #running?: { job: Job; markersDue: number; status: string; resolve(code: number): void; reject(error: Error): void };
  #ending?: Promise<void>;

  constructor() {
    const { token, folder } = workspace();
    const name = `shell-${++shellsStarted}.`;
    const base = join(folder, name);
    const inherited = Object.entries(process.env).filter(([variable]) => !LOOP_VARIABLE.test(variable));
    this.#tag = `${tagVariable(token)}=${name}`;
    this.#jobFile = openSync(`${base}job`, 'w');
    this.#child = spawn('bash', ['--norc', '-c', SERVE_SCRIPT, 'bash', base, token], {
      cwd: '/',
      detached: true,
      env: { ...Object.fromEntries(inherited), [tagVariable(token)]: name },
      stdio: ['pipe', 'pipe', 'ignore'],
    });
    this.#child.stdin?.on('error', () => {});
    // Its one line says that the pipes exist.
    this.#child.stdout?.once('data', () => {
      this.#listen(`${base}out`, token, 'onStdout');
      this.#listen(`${base}err`, token, 'onStderr');
    });
    this.#child.on('error', (error) =>
      this.#fail(new LoopError(`bash did not start (${error.message}). Put it on PATH.`)),
    );
    this.#child.on('exit', (code, signal) => void this.end(code ?? 128 + constants.signals[signal ?? 'SIGKILL']));
    // Only a shell at work keeps Node alive.
    this.#child.unref();
    for (const stream of this.#child.stdio) (stream as Socket | null)?.unref();
  }

  run(job: Job): Promise<number> {
    return new Promise((resolve, reject) => {
      writeSync(this.#jobFile, `${job.script}\0${job.after}\0`, 0);
      this.#running = { job, markersDue: job.onStderr ? 2 : 1, status: '', resolve, reject };
      this.#keepNodeAlive(true);
      this.#child.stdin?.write(job.onStderr ? '3\n' : '1\n');
    });
  }

  /** Ends the shell and everything that it started. The job under way then resolves with `exitCode`. */
  end(exitCode = 128 + constants.signals.SIGTERM): Promise<void> {
    const { pid } = this.#child;
    if (!this.usable) return this.#ending ?? Promise.resolve();
    this.usable = false;
    closeSync(this.#jobFile);
    this.#ending = terminate(this.#tag, pid ? [pid] : []).then(() => {
      for (const pipe of this.#pipes) pipe.destroy();
      this.#finish(exitCode);
    });
    return this.#ending;
  }

  /** Ends a shell that has no job, which needs no grace. */
  dismiss(): void {
    if (!this.usable) return;
    this.usable = false;
    closeSync(this.#jobFile);
    for (const pipe of this.#pipes) pipe.destroy();
    if (this.#child.pid) signalGroup(this.#child.pid, 'SIGKILL');
  }

  #listen(pipe: string, secret: string, to: 'onStdout' | 'onStderr'): void {
    if (!existsSync(pipe)) return;
    const fd = openSync(pipe, fileConstants.O_RDONLY | fileConstants.O_NONBLOCK);
    const split = splitAtMarker(
      secret,
      (chunk) => this.#deliver(to, chunk),
      (status) => this.#onMarker(status),
    );
    this.#pipes.push(new Socket({ fd, writable: false }).on('data', split).unref());
  }

  #deliver(to: 'onStdout' | 'onStderr', chunk: Buffer): void {
    try {
      this.#running?.job[to]?.(chunk);
    } catch (error) {
      this.#fail(error as Error);
    }
  }

  #onMarker(status: string): void {
    const running = this.#running;
    if (!running || !this.usable) return;
    running.status ||= status;
    if (--running.markersDue > 0) return;
    const exitCode = Number.parseInt(running.status, 10);
    if (running.status.endsWith('+')) void this.end(exitCode);
    else this.#finish(exitCode);
  }

  #finish(exitCode: number): void {
    this.#running?.resolve(exitCode);
    this.#running = undefined;
    this.#keepNodeAlive(false);
  }

  #fail(error: Error): void {
    this.#running?.reject(error);
    this.#running = undefined;
    void this.end();
  }

  #keepNodeAlive(isWorking: boolean): void {
    if (isWorking) this.#child.ref();
    else this.#child.unref();
  }
}
