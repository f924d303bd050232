import { select } from '@inquirer/prompts';
import { isInstalled } from '../../agents/installed.ts';
import { BUILT_IN_AGENTS } from '../../spec/agent.ts';
import { valueAt } from '../../text/json.ts';
import { oneLine } from '../../text/phrases.ts';
import { askField } from './field-prompt.ts';
import { askIsolation } from './isolation.ts';
import type { Session } from './session.ts';

const COMMAND = Symbol('command');
const KEEP = Symbol('keep');
const LATER = Symbol('later');

function chooseWorker(session: Session): Promise<string | symbol> | symbol {
  const { agent, worker } = session.resolve().valid.runtime;
  // An agent that the answers name may be installed where the loop will run.
  const agents = new Set([...BUILT_IN_AGENTS.filter((name) => isInstalled(name)), ...(agent ? [agent.name] : [])]);
  const installed = [...agents].filter((name) => isInstalled(name));
  if (installed.length === 0) session.say(`No coding agent is on PATH (${BUILT_IN_AGENTS.join(', ')}).`);
  if (agents.size === 0 && !worker) return COMMAND;
  const owner = worker === valueAt(session.preset?.answers, 'runtime.worker') ? "preset's" : 'present';
  return select<string | symbol>({
    message: 'Who does the work?',
    choices: [
      ...(worker ? [{ value: KEEP, name: `The ${owner} command`, description: oneLine(worker, 300) }] : []),
      ...[...agents].map((name) => ({
        value: name,
        name: oneLine(name) + (isInstalled(name) ? '' : ' (not on PATH)'),
      })),
      { value: COMMAND, name: worker ? 'Another shell command' : 'A shell command' },
      { value: LATER, name: 'Decide later, with create-loop run --agent or --worker', short: 'later' },
    ],
    default: installed.find((name) => name === agent?.name),
  });
}

export async function askWorker(session: Session): Promise<void> {
  const { agent } = session.resolve().valid.runtime;
  const choice = await chooseWorker(session);
  if (choice === KEEP) return;
  if (choice !== COMMAND) session.set('runtime.worker', undefined);
  if (typeof choice !== 'string') session.set('runtime.agent', undefined);
  // The model, flags and limits are specific to one CLI, so only the prompt is kept.
  else if (choice !== agent?.name) {
    session.set('runtime.agent', agent?.prompt ? { name: choice, prompt: agent.prompt } : choice);
  }
  if (choice !== COMMAND) return;
  await askField(session, 'runtime.worker', {
    message: 'Which command works on one target?',
    example: 'npx eslint --fix "$LOOP_TARGET_ID"',
    ifSkipped: 'to give it later, with create-loop run --worker',
  });
}

/** Asks about isolation for an agent, unless it is already set. */
export async function followUpWorker(session: Session): Promise<void> {
  const { agent, isolation } = session.resolve().valid.runtime;
  if (agent && !isolation) await askIsolation(session);
}
