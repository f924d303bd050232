import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, openSync, writeSync } from 'node:fs';
import type { Socket } from 'node:net';
import { constants } from 'node:os';
import { join } from 'node:path';
import { LoopError } from '../errors.ts';
import { splitAtMarker } from './marked-stream.ts';
import { signalGroup, tagVariable, terminate } from './terminate.ts';
import { workspace } from './workspace.ts';

// Node gives a child sockets, on which `> /dev/stderr` fails, so output goes through a real pipe. The pipe is drained
// even when create-loop is gone, so that a job is ended by the reaper and not by a failed write.
const RELAY = `trap '' TERM; cat || exec cat >/dev/null`;

// Forking a waiting bash is several times cheaper than starting one from Node. It is all one line so that a job's
// error messages count lines from 1.
const SERVE = [
  `__file=$1 __secret=$2; set --; set -o pipefail`,
  `exec 3>&2 2>/dev/null > >(${RELAY})`,
  `while read -r __stderr; do { read -r -d '' __job; read -r -d '' __after; } <"$__file"`,
  `if [ "$__stderr" = 3 ] && [ -z "\${__relayed-}" ]; then __relayed=1; exec 3> >(exec >&3; ${RELAY}); fi`,
  // Job control gives the job a process group, which shows afterwards whether it left anything running.
  `set -m; (eval "$__job") </dev/null 2>&"$__stderr" 3>&- & set +m; __pid=$!`,
  `wait "$__pid"; __status=$? __left=; eval "$__after"`,
  `for _ in 1 2 3 4 5 6 7 8 9 10; do kill -0 -- "-$__pid" || { __left=; break; }; __left=+; sleep 0.05; done`,
  `[ "$__stderr" = 1 ] || printf '\\0%s\\n' "$__secret" >&3`,
  `printf '\\0%s%s\\n' "$__secret" "$__status$__left"; done`,
].join('; ');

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
  #running?: { job: Job; markersDue: number; status: string; resolve(code: number): void; reject(error: Error): void };
  #ending?: Promise<void>;

  constructor() {
    const { token, folder } = workspace();
    const name = `shell-${++shellsStarted}.`;
    const jobPath = join(folder, `${name}job`);
    const inherited = Object.entries(process.env).filter(([variable]) => !LOOP_VARIABLE.test(variable));
    this.#tag = `${tagVariable(token)}=${name}`;
    this.#jobFile = openSync(jobPath, 'w');
    this.#child = spawn('bash', ['--norc', '-c', SERVE, 'bash', jobPath, token], {
      cwd: '/',
      detached: true,
      env: { ...Object.fromEntries(inherited), [tagVariable(token)]: name },
    });
    const onMarker = (status: string): void => this.#onMarker(status);
    this.#child.stdin?.on('error', () => {});
    this.#child.stdout?.on(
      'data',
      splitAtMarker(token, (chunk) => this.#deliver('onStdout', chunk), onMarker),
    );
    this.#child.stderr?.on(
      'data',
      splitAtMarker(token, (chunk) => this.#deliver('onStderr', chunk), onMarker),
    );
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
    this.#ending = terminate(this.#tag, pid ? [pid] : []).then(() => this.#finish(exitCode));
    return this.#ending;
  }

  /** Ends a shell that has no job, which needs no grace. */
  dismiss(): void {
    if (!this.usable) return;
    this.usable = false;
    closeSync(this.#jobFile);
    if (this.#child.pid) signalGroup(this.#child.pid, 'SIGKILL');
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
