import { InvalidArgumentError, Option } from 'commander';
import { parseDuration } from '../../sys/text/duration.ts';

export const LOOP_ARGUMENT = ['[loop]', "a slug in loops/, or a spec's path; optional when there is only one"] as const;
export const STATE_FILE = ['--state-file <path>', "a ledger to use instead of the spec's"] as const;
export const WORKER = [
  '--worker <command>',
  "the command that works on one target, instead of the spec's worker",
] as const;
export const TASK_QUEUE = ['--task-queue <name>', "Temporal's task queue (default: create-loop/<slug>)"] as const;

export function agentOption(): Option {
  return new Option('--agent <name>', 'claude, codex, opencode, pi, gemini, or "acp:PROGRAM ARGS"').conflicts('worker');
}

export function writeModeOption(): Option {
  const option = new Option('--write-mode <mode>', "narrow the spec's write mode, or settle choose_each_run");
  return option.choices(['diagnostic_only', 'worker_owned_writes']);
}

export function address(value: string): string {
  if (/^([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?$/i.test(value)) return value;
  throw new InvalidArgumentError('Give a host and a port, such as localhost:7233.');
}

export function duration(value: string): number {
  const ms = parseDuration(value);
  if (ms > 0) return ms;
  throw new InvalidArgumentError('Give a number and a unit, such as 90s or 2h.');
}

/** Rejects an empty value, so that an unset shell variable does not silently select the default. */
export function nonEmpty(value: string): string {
  if (value === '') throw new InvalidArgumentError('It is empty.');
  return value;
}
