import type { Role } from '../spec/commands/roles.ts';
import type { CommandRunner } from '../spec/commands/runner.ts';
import type { Journal } from '../state/journal/writer.ts';

const TASKS: Partial<Record<Role, 'tests' | 'discovery'>> = {
  discovery: 'discovery',
  proxy: 'tests',
  check: 'tests',
  verify: 'tests',
};

/** Journals how long tests and discovery take, until the run ends. The workers' time follows from their attempts. */
export function journalTimes(runner: CommandRunner, journal: Journal): void {
  runner.onTimed = (role, ms) => {
    const task = TASKS[role];
    if (task && !journal.state.ending) journal.emit({ type: 'timed', task, ms });
  };
}
