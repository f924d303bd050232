import { select } from '@inquirer/prompts';
import { ACP_AGENTS, type AgentSettings, agentLabel, BUILT_IN_AGENTS } from '../../spec/agent.ts';
import { type Runtime, rungsOf } from '../../spec/runtime.ts';
import { type JsonObject, toJson, valueAt } from '../../sys/text/json.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import { isInstalled } from '../../work/agents/installed.ts';
import { settingsFromFlag } from '../../work/agents/named.ts';
import { askField } from './field-prompt.ts';
import { askIsolation } from './isolation.ts';
import type { Session } from './session.ts';

const COMMAND = Symbol('command');
const KEEP = Symbol('keep');
const LATER = Symbol('later');
const NOBODY = Symbol('nobody');
const EACH_RUN = Symbol('each run');

const WITH_ADAPTERS = BUILT_IN_AGENTS.filter((name) => name !== 'acp');

const installedAgents = (): string[] => [...WITH_ADAPTERS, ...ACP_AGENTS.keys()].filter((name) => isInstalled(name));

/** The agent that the question is about: with several workers, the last. */
const lastAgent = (runtime: Partial<Runtime>): AgentSettings | undefined => rungsOf(runtime).at(-1)?.agent;

/** What the answers already have, for the choice that keeps it. An agent alone is among the other choices. */
function presentWorker(session: Session): { name: string; description: string } | undefined {
  const { runtime } = session.resolve().valid;
  if (!runtime.worker && !runtime.workers) return undefined;
  const field = runtime.workers ? 'runtime.workers' : 'runtime.worker';
  const isPresets = toJson(session.get(field)) === toJson(valueAt(session.preset?.answers, field) ?? null);
  const rungs = rungsOf(runtime);
  const names = rungs.map(
    ({ worker, agent }) => worker?.trim().split('\n').at(-1) ?? (agent ? agentLabel(agent) : 'steps'),
  );
  return {
    name: `The ${isPresets ? "preset's" : 'present'} ${rungs.length === 1 && rungs[0]?.worker ? 'command' : 'workers'}`,
    description: oneLine(names.join(', then '), 300),
  };
}

function chooseWorker(session: Session): Promise<string | symbol> | symbol {
  const { runtime, write_mode } = session.resolve().valid;
  const agent = lastAgent(runtime);
  const present = presentWorker(session);
  const isAboveOthers = (runtime.workers?.length ?? 0) > (agent ? 1 : 0);
  // An agent that the answers name may be installed where the loop will run.
  const named = agent && agentLabel(agent);
  const agents = new Set([...installedAgents(), ...(named ? [named] : [])]);
  const installed = [...agents].filter((name) => isInstalled(name));
  if (installed.length === 0) session.say(`No coding agent is on PATH (${WITH_ADAPTERS.join(', ')}).`);
  if (agents.size === 0 && !present && write_mode) return COMMAND;
  return select<string | symbol>({
    message: 'Who does the work?',
    choices: [
      ...(present ? [{ value: KEEP, ...present }] : []),
      ...[...agents].map((name) => ({
        value: name,
        name: oneLine(name) + (isInstalled(name) ? '' : ' (not on PATH)'),
        ...(isAboveOthers && { description: 'It takes only what the cheaper workers leave.' }),
      })),
      { value: COMMAND, name: present ? 'Another shell command' : 'A shell command' },
      { value: LATER, name: 'Decide later, with create-loop run --agent or --worker', short: 'later' },
      ...(write_mode
        ? []
        : [
            { value: NOBODY, name: 'Nobody: only look, and report (diagnostic_only)', short: 'nobody' },
            {
              value: EACH_RUN,
              name: 'Ask at each run whether anybody may (choose_each_run)',
              short: 'ask at each run',
            },
          ]),
    ],
    default: installed.find((name) => name === named),
  });
}

/** Makes an agent the worker or, where there is a list of them, the last rung. */
function setAgent(session: Session, name: string): void {
  const present = lastAgent(session.resolve().valid.runtime);
  if (present && name === agentLabel(present)) return;
  // The model, flags and limits are specific to one CLI, so only the prompt is kept.
  const settings = { ...settingsFromFlag(name), ...(present?.prompt && { prompt: present.prompt }) };
  const agent = Object.keys(settings).length > 1 ? settings : name;
  const rungs = session.get('runtime.workers') as JsonObject[] | undefined;
  if (!Array.isArray(rungs)) session.set('runtime.agent', agent);
  else session.set('runtime.workers', present ? rungs.with(-1, { ...rungs.at(-1), agent }) : [...rungs, { agent }]);
}

/** While the write mode is open, the answer settles that too. */
export async function askWorker(session: Session): Promise<void> {
  const choice = await chooseWorker(session);
  if (choice === EACH_RUN) {
    session.set('write_mode', 'choose_each_run');
    return askWorker(session);
  }
  if (session.get('write_mode') === undefined)
    session.set('write_mode', choice === NOBODY ? 'diagnostic_only' : 'worker_owned_writes');
  if (choice === KEEP) return;
  if (choice !== COMMAND) session.set('runtime.worker', undefined);
  if (typeof choice === 'string') return setAgent(session, choice);
  session.set('runtime.agent', undefined);
  session.set('runtime.workers', undefined);
  if (choice !== COMMAND) return;
  await askField(session, 'runtime.worker', {
    message: 'Which command works on one target?',
    example: 'npx eslint --fix "$LOOP_TARGET_ID"',
    ifSkipped: 'to give it later, with create-loop run --worker',
  });
}

/** Asks for the worker in one answer: a command, or the name of an agent. */
export async function askCommandOrAgent(session: Session): Promise<void> {
  const agents = installedAgents();
  await askField(session, 'runtime.worker', {
    message: `Which command ${agents.length > 0 ? 'or agent ' : ''}works on one target?`,
    example: ['./retry.sh "$LOOP_TARGET_ID"', ...agents].join(', or '),
    ifSkipped: 'to give it later, with create-loop run --worker',
  });
  const typed = String(session.get('runtime.worker'));
  if (![...WITH_ADAPTERS, ...ACP_AGENTS.keys()].includes(typed)) return;
  session.set('runtime.worker', undefined);
  setAgent(session, typed);
}

/** Asks about isolation, unless it is already set. */
export async function followUpWorker(session: Session): Promise<void> {
  const { runtime, write_mode } = session.resolve().valid;
  if (write_mode === 'diagnostic_only') return;
  if (!runtime.isolation) await askIsolation(session);
  else if (runtime.improve && !session.get('runtime.isolation')) await askIsolation(session, 'worktree');
}
