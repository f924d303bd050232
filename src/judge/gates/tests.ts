import { didNotStart } from '../../spec/commands/roles.ts';
import type { CommandOutput } from '../../spec/commands/runner.ts';
import { code } from '../../sys/text/markdown.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import { refusalUnlessPassed } from '../refusal.ts';
import type { StackGate } from './gate.ts';

/** Refuses a stack that breaks tests which pass on the tip. A change that fails alone is tried once more. */
export const testsGate = (command: string): StackGate => ({
  id: 'tests',
  scope: 'stack',
  describe: () => `passes the tests: ${code(oneLine(command, 200))}`,
  async judge({ tip, top, layers }, { tests, once, context, signal }, isAlone) {
    const run = (time: 'first' | 'again'): Promise<CommandOutput> =>
      once(['tests', time, top.tree], async () => {
        const result = await tests.run(command, top, context, signal);
        if (result.answer === 'unknown') throw tests.outage(command, result);
        return result;
      });
    const first = await run('first');
    if (tests.hasPassed(command, top)) return 'passed';
    if (!(await tests.guards(command, tip, context, signal)) && !first.timedOut && !didNotStart(first)) {
      tests.noteFailing(command, top, first);
      return 'skipped';
    }
    const last = isAlone ? await run('again') : first;
    if (last.answer === 'passed')
      tests.noteFlaky(`the change to ${layers.at(-1)?.parts.at(-1)?.targets[0]?.id}`, command, first);
    return refusalUnlessPassed(last, 'the tests') ?? 'passed';
  },
});
