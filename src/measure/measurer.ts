import type { Assignment } from '../spec/commands/attempt-files.ts';
import type { CommandContext } from '../spec/commands/context.ts';
import type { CommandOutput } from '../spec/commands/runner.ts';
import type { Listing } from './discover.ts';
import type { SuiteRun } from './tests/suite.ts';

/** How the tests stand. `excused` names those that fail with no change too, and so do not count. */
export type TestVerdict = SuiteRun & { excused?: string };

/** Where the commands that give a verdict are run. */
export interface Measurer {
  list(context: CommandContext, signal: AbortSignal): Promise<Listing>;
  /** The list as it stood after the latest landing. */
  latest?(): Listing | undefined;
  verify(command: string, assignment: Assignment, signal: AbortSignal): Promise<CommandOutput>;
  runTests(context: CommandContext, signal: AbortSignal): Promise<TestVerdict>;
}
