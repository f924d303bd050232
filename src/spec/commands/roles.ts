import type { Exit } from '../../sys/processes/shell.ts';
import type { CommandContext } from './context.ts';

/** What a command is for. Steps and agents are `worker`s, and `when` is a blocker's condition. */
export type Role =
  | 'discovery'
  | 'pending'
  | 'when'
  | 'health'
  | 'evidence'
  | 'probe'
  | 'notify'
  | 'setup'
  | 'worker'
  | 'check'
  | 'verify'
  | 'proxy';

/** What a command's ending says. `unknown` is never taken for either of the others. */
export type Answer = 'passed' | 'failed' | 'unknown';

interface RoleRules {
  /** The only parts of the context that it gets, so that its result holds for whoever asks. */
  only?: (keyof CommandContext)[];
  /** Its stdout is parsed, so the caller's colour, pager and locale settings are kept from it. */
  isParsed?: boolean;
  /** An exit code other than 0 may be an ordinary answer, such as "no" or "found nothing". */
  exitIsAnswer?: boolean;
  /** It judges a change, which may be what made it hang, so running out of time is a failure. */
  failsOnTimeout?: boolean;
  /** It is a worker, or may run what one wrote, so it cannot speak for a person. */
  isPartOfAttempt?: boolean;
}

export const ROLES: Record<Role, RoleRules> = {
  discovery: { only: ['round', 'writeMode', 'stateFile'], isParsed: true, exitIsAnswer: true },
  pending: { exitIsAnswer: true },
  when: { exitIsAnswer: true },
  health: { only: ['writeMode'], exitIsAnswer: true },
  evidence: {},
  probe: {},
  notify: {},
  setup: { only: ['projectRoot'], failsOnTimeout: true, isPartOfAttempt: true },
  worker: { failsOnTimeout: true, isPartOfAttempt: true },
  check: { failsOnTimeout: true, isPartOfAttempt: true },
  verify: { failsOnTimeout: true, isPartOfAttempt: true },
  proxy: { only: ['writeMode', 'stateFile'], failsOnTimeout: true, isPartOfAttempt: true },
};

/** EX_TEMPFAIL: the command says that the fault is an outage, not the target. */
export const EXIT_INFRA = 75;

export function answerOf(role: Role, { exitCode, timedOut, isOutOfSpace }: Exit): Answer {
  if (timedOut) return ROLES[role].failsOnTimeout ? 'failed' : 'unknown';
  if (exitCode === EXIT_INFRA || isOutOfSpace) return 'unknown';
  return exitCode === 0 ? 'passed' : 'failed';
}

/** Whether bash could not find the program, or could not execute it. */
export const didNotStart = ({ exitCode }: Exit): boolean => exitCode === 126 || exitCode === 127;

/** "timed out" or "exited 2". */
export const describeExit = ({ exitCode, timedOut }: Exit): string => (timedOut ? 'timed out' : `exited ${exitCode}`);
