import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../../errors.ts';
import type { CommandWords } from '../../exec/terminal.ts';
import type { Variables } from '../../exec/variables.ts';
import type { AgentSettings } from '../../spec/agent.ts';
import type { Agent, AgentCall } from '../agent.ts';
import { option } from '../agent.ts';
import { permissions } from '../claude-permissions.ts';
import { sandboxOpenings } from '../codex-sandbox.ts';

/** The arguments that open a CLI's own interface with a first message. */
type Interface = (call: AgentCall, message: string) => string[];

const INTERFACES: Record<string, Interface> = {
  // The message comes first, because several of claude's options take all the words that follow them.
  claude: (call, message) => [message, ...permissions(call), ...option('--add-dir', call.folder)],
  codex: (call, message) => [
    message,
    ...['--config', 'allow_login_shell=false'],
    ...(call.args.some((arg) => /^(?:-s$|--sandbox\b)/.test(arg)) ? [] : ['--sandbox', 'workspace-write']),
    ...sandboxOpenings(call),
  ],
  opencode: (_, message) => ['--prompt', message],
  pi: (_, message) => [message],
};

export function requireInterface({ name }: Agent): Interface {
  const found = Object.hasOwn(INTERFACES, name) ? INTERFACES[name] : undefined;
  if (found) return found;
  const known = Object.keys(INTERFACES).join(', ');
  throw new UsageError(`create-loop cannot open the interface of ${name}.\n  It can for ${known}.`);
}

export interface InterfaceRequest {
  settings: AgentSettings;
  prompt: string;
  cwd: string;
  /** The attempt's own folder, which gets the prompt. */
  folder: string;
  /** What it may run without asking: exactly as they are, and with any further arguments. */
  commands: string[];
  allow: string[];
  isInCheckout: boolean;
}

/** The command for an agent's own interface. Its prompt is in a file, since stdin is the terminal and an argument's size is limited. */
export function interfaceCommand(
  agent: Agent,
  { settings: { program, model, args = [] }, prompt, ...request }: InterfaceRequest,
): { words: CommandWords; env?: Variables } {
  const promptFile = join(request.folder, 'prompt.md');
  writeFileSync(promptFile, prompt);
  const call: AgentCall = { ...request, access: 'write', model, args };
  const own = requireInterface(agent)(call, `Your task is in ${promptFile}. Read all of it, and follow it.`);
  return {
    words: [program ?? agent.program ?? agent.name, ...own, ...option('--model', model), ...args],
    env: agent.invoke(call).env,
  };
}
