import { checkbox, select } from '@inquirer/prompts';
import { proposeIsolation, proposeSafeguards, surveyRepository } from '../../author/interview/isolation.ts';
import { describeField, guardInWords, labelOf } from '../../author/interview/plain-words.ts';
import { guardsOf, PLAIN_GUARDS } from '../../spec/guards.ts';
import { resolveAnswers } from '../../spec/resolve.ts';
import type { Runtime } from '../../spec/runtime.ts';
import type { JsonObject } from '../../sys/text/json.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import { fitToTerminal } from '../wrapping.ts';
import { askField, commaList } from './field-prompt.ts';
import type { Session } from './session.ts';

const PLACES: { value: Runtime['isolation']; name: string }[] = [
  { value: 'worktree', name: 'In a private clone, with guards: only a verified change lands (worktree)' },
  { value: 'scratch', name: 'In a private clone, and it pushes its own work: nothing lands (scratch)' },
  { value: 'none', name: 'In this folder, on live data, as a queue needs: no gate comes first (none)' },
];

/** The settings that have no effect under an isolation. */
const IDLE: Record<Runtime['isolation'], string[]> = {
  worktree: [],
  scratch: ['runtime.land'],
  none: ['runtime.land', 'runtime.guards', 'runtime.copy', 'runtime.setup', 'runtime.cache'],
};

function describeSafeguards({ local_proxy_command, ...settings }: JsonObject): string {
  const runtime = Object.fromEntries(Object.entries(settings).map(([field, value]) => [field.split('.')[1], value]));
  const resolution = resolveAnswers({ local_proxy_command, runtime });
  const fields = [...Object.keys(settings), ...(local_proxy_command ? ['local_proxy_command'] : [])];
  const lines = fields.map(
    (field) =>
      `${labelOf(field)}: ${oneLine(describeField(field, resolution).replace(/ \(\w+\)(\n|$)/g, '; ')).replace(/;$/, '')}`,
  );
  return fitToTerminal(lines.join('\n'));
}

/** Asks where attempts should work. Each choice shows the settings that come with it, which the summary can change. With `only`, there is nothing to ask. */
export async function askIsolation(session: Session, only?: Runtime['isolation']): Promise<void> {
  const { valid } = session.resolve();
  if (only) valid.runtime.isolation = undefined;
  const survey = await surveyRepository(session.root);
  if (!survey && !valid.runtime.isolation && !only) {
    return session.say('This is not a git repository, so the work is done in place, and a bad edit stays.', 'yellow');
  }
  const safeguardsFor = (isolation: Runtime['isolation']): JsonObject =>
    Object.fromEntries(
      Object.entries(proposeSafeguards(isolation, valid, survey)).filter(([field]) => session.get(field) === undefined),
    );
  const isolation =
    only ??
    (await select({
      message: 'Where should it work?',
      choices: PLACES.map((place) => ({
        ...place,
        short: place.value,
        description: describeSafeguards(safeguardsFor(place.value)) || undefined,
      })),
      default: valid.runtime.isolation ?? proposeIsolation(valid),
    }));
  session.set('runtime.isolation', isolation);
  for (const field of IDLE[isolation]) session.set(field, undefined);
  for (const [field, value] of Object.entries(safeguardsFor(isolation))) session.set(field, value);
  if (isolation === 'worktree' && !survey?.tests && session.get('local_proxy_command') === undefined)
    session.say('No tests were found. To hold back a change that breaks yours, set "Local tests" below.', 'yellow');
}

export function askSetup(session: Session): Promise<void> {
  return askField(session, 'runtime.setup', {
    message: 'Which command prepares a new checkout?',
    example: 'npm ci',
    ifSkipped: 'to do without',
  });
}

function askGlobs(session: Session, key: 'copy' | 'protect', message: string, example: string): Promise<void> {
  const initial = session.resolve().valid.runtime[key]?.join(', ');
  return askField(session, `runtime.${key}`, { message, example, initial, ifSkipped: 'for none', read: commaList });
}

export const askCopy = (session: Session): Promise<void> =>
  askGlobs(session, 'copy', 'Which ignored files does a checkout need?', 'node_modules, .venv');

export const askProtect = (session: Session): Promise<void> =>
  askGlobs(session, 'protect', 'Which files must no attempt change?', 'pyproject.toml, tests/');

/** Asks about the plain guards. Any others are kept. */
export async function askGuards(session: Session): Promise<void> {
  const present = guardsOf(session.resolve().valid.runtime);
  const chosen = await checkbox({
    message: 'Which guards must a change pass?',
    choices: PLAIN_GUARDS.map((name) => ({
      value: name,
      short: name,
      name: guardInWords({ name }),
      checked: present.some((guard) => guard.name === name),
    })),
  });
  const others = [session.get('runtime.guards') ?? []]
    .flat()
    .filter((guard) => !PLAIN_GUARDS.some((name) => name === guard));
  const isDefault = chosen.length === PLAIN_GUARDS.length && others.length === 0;
  session.set('runtime.guards', isDefault ? undefined : [...chosen, ...others]);
}
