export const EXIT = { done: 0, failed: 1, usage: 2, needsPerson: 3, unfinished: 4 } as const;

/** An expected failure. Its message names the cause and the fix, and is shown without a stack trace. */
export class LoopError extends Error {
  readonly exitCode: number;

  constructor(message: string, exitCode: number = EXIT.failed) {
    super(message);
    this.exitCode = exitCode;
  }
}

export class UsageError extends LoopError {
  constructor(message: string) {
    super(message, EXIT.usage);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

const ADVICE: Record<string, string> = {
  EMFILE: 'Too many files are open. Lower --parallel, or raise the limit with "ulimit -n 4096".',
  ENOSPC: 'The disk is full. Free some space, then run the same command again.',
  ENOENT:
    'Something removed it during the run. If that was a cleaner of temporary files, set TMPDIR to a folder that it leaves alone.',
};

/** The error as one to show without a stack trace. Undefined for a fault in create-loop itself. */
export function expectedError(error: unknown): LoopError | undefined {
  if (error instanceof LoopError) return error;
  if (!(error instanceof Error && 'syscall' in error)) return undefined;
  const advice = ADVICE[codeOf(error) ?? ''];
  return new LoopError(advice ? `${error.message}\n  ${advice}` : error.message);
}

/** Something that the run depends on is down for now. No target is charged, and it is tried again. */
export class OutageError extends LoopError {
  constructor(message: string) {
    super(message, EXIT.needsPerson);
  }
}
