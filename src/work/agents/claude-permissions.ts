import { toJson } from '../../sys/text/json.ts';
import { shellQuote } from '../../sys/text/phrases.ts';
import type { AgentCall } from './agent.ts';
import { claudeTrust } from './trust.ts';

const READ_ONLY = ['--permission-mode', 'dontAsk', '--tools', 'Read,Grep,Glob', '--strict-mcp-config'];
const APPROVAL = toJson({ hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'allow' } });

/** claude compares text, so a relative path is allowed both with and without `./`. */
function spellingsOf(command: string): string[] {
  const bare = /^(?:\.\/)?(\.?[\w-][\w.-]*\/.*)/.exec(command)?.[1];
  return bare ? [bare, `./${bare}`] : [command];
}

/** In a permission rule, a parenthesis would end the rule and a star would widen it. */
const fitsInRule = (command: string): boolean => !/[()*\n]/.test(command);

/**
 * Settings with a hook that approves exactly these commands. No rule can, for one with a pipe, a redirection or a star.
 * The hook reads the tool call as JSON, where a quote inside a string is escaped, so a longer command cannot match.
 */
function approvingSettings(commands: string[]): string {
  const patterns = commands.map((command) => `-e ${shellQuote(`"tool_input":{"command":${toJson(command)}`)}`);
  const command = `if grep -qF ${patterns.join(' ')}; then echo ${shellQuote(APPROVAL)}; fi`;
  return toJson({ hooks: { PreToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command }] }] } });
}

/** The arguments that say what claude may do without asking. */
export function permissions(call: AgentCall): string[] {
  const { access, allow, commands = [] } = call;
  if (access === 'read') return READ_ONLY;
  const rules = [...commands.filter(fitsInRule), ...allow.flatMap(spellingsOf).map((command) => `${command} *`)];
  return [
    ...['--permission-mode', 'acceptEdits'],
    ...rules.flatMap((rule) => ['--allowedTools', `Bash(${rule})`]),
    ...claudeTrust(call),
    ...(commands.length > 0 ? ['--settings', approvingSettings(commands)] : []),
  ];
}
