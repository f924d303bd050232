import { select } from '@inquirer/prompts';
import { proposeIsolation, surveyRepository } from '../../interview/isolation.ts';
import type { Runtime } from '../../spec/runtime.ts';
import { oneLine } from '../../text/phrases.ts';
import { askField } from './field-prompt.ts';
import type { Session } from './session.ts';

const PLACES: { value: Runtime['isolation']; name: string }[] = [
  { value: 'worktree', name: 'In a private clone: only a verified change lands on this branch (worktree)' },
  { value: 'scratch', name: 'In a private clone, and it pushes its own work: nothing lands here (scratch)' },
  { value: 'none', name: 'In this folder: a bad edit stays (none)' },
];

/** Asks where attempts should work. It shows a guessed setup command, which can be changed from the summary. */
export async function askIsolation(session: Session): Promise<void> {
  const { valid } = session.resolve();
  const repository = await surveyRepository(session.root);
  if (!repository && !valid.runtime.isolation) {
    return session.say('This is not a git repository, so the work is done in place, and a bad edit stays.', 'yellow');
  }
  const isIsolated = (valid.runtime.isolation ?? 'none') !== 'none';
  const setup = valid.runtime.setup ?? (isIsolated ? undefined : repository?.setup);
  const description = setup
    ? `Each new checkout is prepared with: ${oneLine(setup)}`
    : valid.runtime.copy
      ? `Each new checkout gets a copy of: ${oneLine(valid.runtime.copy.join(', '))}`
      : 'A checkout has only tracked files. If it needs more, change runtime.setup at the summary.';
  const isolation = await select({
    message: 'Where should it work?',
    choices: PLACES.map((place) => ({ ...place, short: place.value, ...(place.value !== 'none' && { description }) })),
    default: valid.runtime.isolation ?? proposeIsolation(valid),
  });
  session.set('runtime.isolation', isolation);
  session.set('runtime.setup', isolation === 'none' ? undefined : setup);
  if (isolation === 'none') session.set('runtime.copy', undefined);
}

export function askSetup(session: Session): Promise<void> {
  return askField(session, 'runtime.setup', {
    message: 'Which command prepares a new checkout?',
    example: 'npm ci',
    ifSkipped: 'to do without',
  });
}
