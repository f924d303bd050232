import { realpathSync } from 'node:fs';
import { isAbsolute, relative, resolve } from 'node:path';
import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import { valueAt } from '../../../sys/text/json.ts';
import { withoutQuoted } from '../../../sys/text/shell-script.ts';
import type { AgentCall, AgentEvent } from '../agent.ts';
import { refusedCommand } from '../errors.ts';

type Powers = Pick<AgentCall, 'access' | 'allow' | 'commands' | 'cwd' | 'folder'>;

const READS = ['read', 'search', 'think'];
export const EDITS = ['edit', 'delete', 'move'];

/** Programs that models put around a command, to choose its folder or shorten its output. */
const WRAPPING = ['cd', 'head', 'tail', 'grep', 'wc'];
const DISCARDED_OUTPUT = /\s[12]?>\s?(?:&[12]|\/dev\/null)(?=$|[\s;|&])/g;

function isAllowed(script: string, { allow, commands = [] }: Powers): boolean {
  if (commands.includes(script.trim())) return true;
  const bare = script.replace(DISCARDED_OUTPUT, '');
  const unquoted = withoutQuoted(bare);
  // A substitution also runs inside double quotes.
  if (/`|\$(?:\(|\{[\s|])/.test(bare) || /[<>]/.test(unquoted)) return false;
  const words = (command: string): string => `${command.trim().replace(/^\.\/(?=.*\/)/, '')} `;
  const parts = [...unquoted.matchAll(/[^;|&\s][^;|&\n]*/g)].map(({ 0: part, index }) =>
    bare.slice(index, index + part.length),
  );
  const startsWithOneOf = (starts: string[]) => (part: string) =>
    starts.some((start) => words(part).startsWith(words(start)));
  return parts.some(startsWithOneOf(allow)) && parts.every(startsWithOneOf([...allow, ...WRAPPING]));
}

/** The protocol has no field for a command. Agents give it in the tool's input, as text or as words, or in the title. */
function commandOf({ rawInput, title }: ToolCallUpdate): string {
  const command = valueAt(rawInput, 'command');
  if (typeof command === 'string') return command;
  if (!Array.isArray(command)) return title ?? '';
  return command.length === 3 && /^-l?c$/.test(command[1]) ? String(command[2]) : command.join(' ');
}

function pathsOf({ locations, content }: ToolCallUpdate): string[] {
  return [...(locations ?? []), ...(content ?? []).filter((part) => part.type === 'diff')].map(({ path }) => path);
}

function isInReach(path: string, { cwd, folder }: Powers): boolean {
  return [cwd, ...(folder ? [folder] : [])]
    .flatMap((root) => [root, realpathSync(root)])
    .map((root) => relative(root, resolve(cwd, path)))
    .some((way) => !isAbsolute(way) && way.split('/')[0] !== '..');
}

/** Why a tool call that an agent asks about may not run. Undefined if it may. */
export function refusalOf(tool: ToolCallUpdate, powers: Powers): AgentEvent | undefined {
  const kind = tool.kind ?? 'other';
  const mayWrite = powers.access === 'write';
  if (kind === 'execute') {
    const command = commandOf(tool);
    return mayWrite && isAllowed(command, powers) ? undefined : refusedCommand(command);
  }
  const paths = pathsOf(tool);
  const isPermitted = READS.includes(kind) || (mayWrite && EDITS.includes(kind) && paths.length > 0);
  if (isPermitted && paths.every((path) => isInReach(path, powers))) return undefined;
  const allow = "To allow it, change the agent's own settings, or give it a wider permission_mode.";
  return { type: 'refused', action: tool.title ?? kind, allow };
}
