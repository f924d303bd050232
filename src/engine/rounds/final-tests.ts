import { describeExit } from '../../spec/commands/roles.ts';
import type { CommandOutput } from '../../spec/commands/runner.ts';
import type { Ending } from '../../state/journal/events.ts';
import type { Journal } from '../../state/journal/writer.ts';
import { EXIT } from '../../sys/errors.ts';
import { indent, lastLines, oneLine } from '../../sys/text/phrases.ts';

/** Runs the tests. Their failure turns a clean ending into exit 1, and is a warning beside any other. */
export async function withFinalTests(
  ending: Ending,
  command: string,
  journal: Journal,
  run: () => Promise<CommandOutput>,
): Promise<Ending> {
  journal.show({ type: 'doing', text: 'running the tests' });
  const result = await run();
  if (result.answer === 'passed') {
    journal.inform(`The tests passed: ${oneLine(command)}`);
    return ending;
  }

  const reason =
    `The tests ${describeExit(result)}: ${oneLine(command)}\n${indent(lastLines(result.output, 20))}`.trimEnd();
  if (ending.exit === EXIT.done) return { exit: EXIT.failed, reason };
  journal.warn(reason);
  return ending;
}
