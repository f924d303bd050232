import { LOGIN_VARIABLES } from '../../sys/git/login.ts';
import type { Variables } from '../../sys/processes/environment.ts';
import type { CommandContext } from './context.ts';
import type { Role } from './roles.ts';
import { ROLES } from './roles.ts';

const NAMES: Record<Exclude<keyof CommandContext, 'saved'>, string> = {
  targetId: 'LOOP_TARGET_ID',
  targetFile: 'LOOP_TARGET_FILE',
  batchIds: 'LOOP_BATCH_IDS',
  batchFile: 'LOOP_BATCH_FILE',
  evidenceFile: 'LOOP_EVIDENCE_FILE',
  resultFile: 'LOOP_RESULT_FILE',
  patchFile: 'LOOP_PATCH_FILE',
  round: 'LOOP_ROUND',
  attempt: 'LOOP_ATTEMPT',
  writeMode: 'LOOP_WRITE_MODE',
  stateFile: 'LOOP_STATE_FILE',
  stateFolder: 'LOOP_STATE_DIR',
  projectRoot: 'LOOP_ROOT',
  base: 'LOOP_BASE',
  changedFiles: 'LOOP_CHANGED_FILES',
  status: 'LOOP_STATUS',
  reason: 'LOOP_REASON',
  iteration: 'LOOP_ITERATION',
  previous: 'LOOP_PREVIOUS',
};

export const SAVED_PREFIX = 'LOOP_VAR_';

const NOT_INHERITED = new Set<string>([...Object.values(NAMES), ...LOGIN_VARIABLES]);

/** Keeps the caller's colour, pager and locale settings out of output that will be parsed. */
const PLAIN_OUTPUT: Variables = {
  NO_COLOR: '1',
  FORCE_COLOR: undefined,
  CLICOLOR_FORCE: undefined,
  GH_FORCE_TTY: undefined,
  GREP_OPTIONS: undefined,
  COLUMNS: undefined,
  LANGUAGE: undefined,
  TERM: 'dumb',
  PAGER: 'cat',
  GH_PAGER: 'cat',
  GIT_PAGER: 'cat',
  LC_ALL: process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8',
};

/** The variables of a command whose output is parsed. Git is told to spell `café.txt` as it is, and not in octal. */
export function plainOutput(): Variables {
  const settings = `${process.env.GIT_CONFIG_PARAMETERS ?? ''} 'core.quotePath=false'`;
  return { ...PLAIN_OUTPUT, GIT_CONFIG_PARAMETERS: settings.trim() };
}

/** Set for a worker and for the gates, to the token of their run. */
export const ATTEMPT_VARIABLE = 'CREATE_LOOP_ATTEMPT_OF';

/** The `LOOP_` variables of a command in this role. A NUL, which no variable can hold, is replaced. */
export function loopVariables(role: Role, context: CommandContext): Variables {
  const { only } = ROLES[role];
  const variables: Variables = {};
  const set = (name: string, value: unknown): void => {
    if (value !== undefined) variables[name] = String(value).replaceAll('\0', '\uFFFD');
  };
  for (const [key, name] of Object.entries(NAMES) as [keyof typeof NAMES, string][]) {
    if (!only || only.includes(key)) set(name, context[key]);
  }
  for (const [name, value] of Object.entries((!only && context.saved) || {})) set(SAVED_PREFIX + name, value);
  return variables;
}

/** This process's environment as it is now, without git's login, or an outer loop's variables, which would mislead. */
export function inheritedVariables(): Variables {
  const variables: Variables = {};
  for (const name of Object.keys(process.env)) {
    if (!NOT_INHERITED.has(name) && !name.startsWith(SAVED_PREFIX)) variables[name] = process.env[name];
  }
  return variables;
}
