import { CommanderError } from 'commander';
import { codeOf, EXIT, expectedError } from '../sys/errors.ts';
import { createProgram } from './usage/program.ts';

const INTERRUPTED = 130;

/** The one error boundary. Only a bug in create-loop itself shows a stack trace. */
function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.usage;
  if (error instanceof Error && error.name === 'ExitPromptError') return INTERRUPTED;
  const expected = expectedError(error);
  console.error(expected?.message ?? error);
  return expected?.exitCode ?? EXIT.failed;
}

// A closed pipe or terminal, as after `| head`, must not end the command halfway.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    if (codeOf(error) !== 'EPIPE' && codeOf(error) !== 'EIO') process.exitCode ||= EXIT.failed;
  });
}

createProgram()
  .parseAsync()
  .catch((error) => {
    process.exitCode = report(error);
  });
