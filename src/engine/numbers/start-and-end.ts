import { DiscoveryError } from '../../measure/command.ts';
import type { CommandContext } from '../../spec/commands/context.ts';
import type { Shift } from '../../state/numbers.ts';
import { OutageError } from '../../sys/errors.ts';
import { revisionOf } from '../../sys/git/refs.ts';
import type { Landing } from '../landing/landing.ts';

/**
 * Measures the run's start against its end. The gains of its commits are not added up, since each was kept for being
 * large. A number that is in a pull request ends on that branch.
 */
export async function compareStartWithEnd(
  landing: Landing,
  context: CommandContext,
  signal: AbortSignal,
): Promise<void> {
  const { judge, journal, destination } = landing;
  const { commits, targets, numbers } = journal.state;
  const [first] = commits;
  if (!judge.workspace.current.loop.spec.runtime.improve || !first) return;
  journal.show({ type: 'doing', text: 'measuring its start against its end' });
  const git = judge.workspace.template.git.with({ signal });
  const start = await revisionOf(git, `${first}^`);
  const tip = await destination.tip(signal);
  const endOf = (name: string): string | undefined => (destination.delivery ? targets.get(name)?.commit : tip.commit);

  const shifts: Shift[] = [];
  try {
    for (const commit of new Set(numbers.flatMap(({ name }) => endOf(name) ?? []))) {
      const end = await revisionOf(git, commit);
      const all = start && end ? await judge.listings.shiftsBetween(start, end, context, signal) : [];
      shifts.push(...all.filter(({ name }) => endOf(name) === commit));
    }
  } catch (error) {
    if (!(error instanceof DiscoveryError || error instanceof OutageError)) throw error;
    journal.caveat(`Its start could not be measured against its end. ${error.message}`);
  }
  journal.emit({ type: 'compared', shifts });
}
