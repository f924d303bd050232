import { select } from '@inquirer/prompts';
import { checkoutStateOf, proposeDestination } from '../../author/interview/destination.ts';
import { DESTINATIONS, labelOf } from '../../author/interview/plain-words.ts';
import { isObject } from '../../sys/text/json.ts';
import type { Session } from './session.ts';

const REASONS = {
  branch: 'You have uncommitted changes, so it will commit to a branch of its own and leave your files alone.',
  pull_requests: 'The repository is on GitHub, so it will push branches and open pull requests.',
};

/** Fills in `land.to` where the current branch is the wrong place. It costs no answer, and the summary can change it. */
export async function suggestDestination(session: Session): Promise<void> {
  const { valid } = session.resolve();
  const lands = valid.runtime.isolation === 'worktree' && valid.write_mode !== 'diagnostic_only';
  if (!lands || session.get('runtime.land') !== undefined) return;
  const to = proposeDestination(await checkoutStateOf(session.root), valid);
  if (to === 'current') return;
  session.set('runtime.land', { to });
  session.say(`${REASONS[to]} To choose otherwise, change "${labelOf('runtime.land')}" below.`, 'yellow');
}

export async function askDestination(session: Session): Promise<void> {
  const to = await select({
    message: 'Where should verified changes go?',
    choices: Object.entries(DESTINATIONS).map(([value, place]) => ({
      value,
      short: value,
      name: `To ${place} (${value})`,
    })),
    default: session.resolve().valid.runtime.land?.to,
  });
  const others = session.get('runtime.land');
  session.set('runtime.land', { ...(isObject(others) && others), to });
}
