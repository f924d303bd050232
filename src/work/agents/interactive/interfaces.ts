import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentSettings } from '../../../spec/agent.ts';
import type { AttemptFiles } from '../../../spec/commands/attempt-files.ts';
import type { Loop } from '../../../spec/loop.ts';
import { UsageError } from '../../../sys/errors.ts';
import type { Variables } from '../../../sys/processes/environment.ts';
import type { CommandWords } from '../../../sys/processes/terminal.ts';
import type { Attempt } from '../../attempt.ts';
import type { Agent, AgentCall } from '../agent.ts';
import { option } from '../agent.ts';
import { permissions } from '../claude-permissions.ts';
import { sandboxOpenings } from '../codex-sandbox.ts';
import { locateProgram, requireInstalled } from '../installed.ts';
import type { PromptOptions } from '../prompt.ts';
import { renderPrompt } from '../prompt.ts';
import { permittedCommands } from '../settings.ts';
import { codexTrust, piTrust } from '../trust.ts';

/** The arguments that open a CLI's own interface with a first message. */
type Interface = (call: AgentCall, message: string) => string[];

const INTERFACES: Record<string, Interface> = {
  // The message comes first, because several of claude's options take all the words that follow them.
  claude: (call, message) => [
    message,
    ...permissions(call),
    // With --add-dir, each attempt would start with a question.
    ...['--allowedTools', `Read(/${call.folder}/**)`, `Edit(/${call.folder}/**)`],
  ],
  codex: (call, message) => [
    message,
    // Its shared server would run commands without the attempt's variables, and go on after the attempt.
    '--no-daemon',
    ...['--config', 'allow_login_shell=false'],
    ...(call.args.some((arg) => /^(?:-s$|--sandbox\b)/.test(arg)) ? [] : ['--sandbox', 'workspace-write']),
    ...sandboxOpenings(call),
    ...codexTrust(call),
  ],
  opencode: (_, message) => ['--prompt', message],
  pi: (call, message) => [message, ...piTrust(call)],
};

export interface Opening {
  words: CommandWords;
  env?: Variables;
}

export type Opener = (attempt: Attempt, files: AttemptFiles) => Opening;

/**
 * Makes the command for an agent's own interface, or throws if it cannot be opened here. The prompt is in a file, since
 * stdin is the terminal and an argument's size is limited.
 */
export function interfaceOpener(
  loop: Loop,
  agent: Agent,
  given: AgentSettings,
  briefing: Pick<PromptOptions, 'brief' | 'isTakenOver' | 'isInteractive'>,
): Opener {
  const argumentsFor = Object.hasOwn(INTERFACES, agent.name) && INTERFACES[agent.name];
  if (!argumentsFor)
    throw new UsageError(
      `create-loop cannot open the interface of ${agent.name}.\n  It can for ${Object.keys(INTERFACES).join(', ')}.`,
    );
  const settings = locateProgram(given, loop.root);
  requireInstalled(agent, settings);
  const { program = agent.program ?? agent.name, model, args = [], prompt: instructions } = settings;
  const { commands, allow: usersOwn = [] } = permittedCommands(loop);
  const allow = ['create-loop verify', 'create-loop submit', ...usersOwn];

  return (attempt, { folder, resultFile }) => {
    const promptFile = join(folder, 'prompt.md');
    writeFileSync(promptFile, renderPrompt(attempt, { ...briefing, instructions, diagnose: false, resultFile }));
    const { cwd, confinement } = attempt;
    const place = {
      cwd,
      folder,
      isInCheckout: confinement !== undefined,
      project: cwd === loop.root ? undefined : loop.root,
    };
    const call: AgentCall = { ...place, access: 'write', commands, allow, model, args };
    const own = argumentsFor(call, `Your task is in ${promptFile}. Read all of it, and follow it.`);
    return { words: [program, ...own, ...option('--model', model), ...args], env: agent.invoke(call).env };
  };
}
