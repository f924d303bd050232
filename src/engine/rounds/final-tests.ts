import type { TestVerdict } from '../../measure/measurer.ts';
import { describeFailure } from '../../measure/tests/describe.ts';
import { describeExit } from '../../spec/commands/roles.ts';
import type { Ending } from '../../state/journal/events.ts';
import type { Journal } from '../../state/journal/writer.ts';
import { EXIT } from '../../sys/errors.ts';
import { commandLine, indent } from '../../sys/text/phrases.ts';

/** Runs the tests. Their failure turns a clean ending into exit 1, and is a warning beside any other. */
export async function withFinalTests(
  ending: Ending,
  command: string,
  journal: Journal,
  run: () => Promise<TestVerdict>,
): Promise<Ending> {
  journal.show({ type: 'doing', text: 'running the tests' });
  const result = await run();
  if (result.answer === 'passed') {
    journal.inform(
      `The tests passed${result.excused ? `, apart from ${result.excused}` : ''}: ${commandLine(command)}`,
    );
    return ending;
  }

  const reason =
    `The tests ${describeExit(result)}: ${commandLine(command)}\n${indent(describeFailure(result))}`.trimEnd();
  if (ending.exit === EXIT.done) return { exit: EXIT.failed, reason };
  journal.warn(reason);
  return ending;
}
