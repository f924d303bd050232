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
