import type { CommandContext } from '../../spec/commands/context.ts';
import { didNotStart } from '../../spec/commands/roles.ts';
import type { CommandOutput } from '../../spec/commands/runner.ts';
import type { Revision } from '../../sys/git/repository.ts';
import type { TestRuns } from '../test-runs.ts';
import type { Gate } from './gate.ts';
import { refusalUnlessPassed } from './gate.ts';

/** Refuses a stack that breaks a local proxy which passes on the tip. A change that fails alone is tried once more. */
export function testsGate(
  proxy: TestRuns,
  command: string | undefined,
  context: CommandContext,
  signal: AbortSignal,
): Gate {
  const failures = new Map<string, CommandOutput>();
  const triedTwice = new Set<string>();

  async function run(given: string, top: Revision): Promise<CommandOutput> {
    const result = await proxy.run(given, top, context, signal);
    if (result.answer === 'unknown') throw proxy.outage(given, result);
    if (result.answer === 'failed') failures.set(top.tree, result);
    else failures.delete(top.tree);
    return result;
  }

  return async ({ tip, top, layers }, isAlone) => {
    if (!command) return undefined;
    const result = failures.get(top.tree) ?? (await run(command, top));
    if (result.answer === 'passed') return undefined;
    if (!(await proxy.guards(command, tip, context, signal)) && !result.timedOut && !didNotStart(result)) {
      proxy.noteFailing(command, top, result);
      return undefined;
    }
    if (!isAlone || triedTwice.has(top.tree)) return refusalUnlessPassed(result, 'the local proxy');

    triedTwice.add(top.tree);
    const again = await run(command, top);
    if (again.answer === 'passed')
      proxy.noteFlaky(`the change to ${layers.at(-1)?.parts.at(-1)?.targets[0]?.id}`, command, result);
    return refusalUnlessPassed(again, 'the local proxy');
  };
}
