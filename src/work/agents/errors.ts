import type { AttemptResult } from '../../state/attempt-result.ts';
import { EXIT } from '../../sys/errors.ts';
import { parseDuration } from '../../sys/text/duration.ts';
import { indent, lastLines, oneLine } from '../../sys/text/phrases.ts';
import { symptomOf } from '../symptom.ts';
import type { Agent, AgentError, AgentEvent } from './agent.ts';

/** Patterns that classify an error event's message when its HTTP status does not. */
const KINDS_BY_WORDING: [AgentError['kind'], RegExp][] = [
  ['quota', /usage.limit|rate.limit|quota/i],
  ['login', /api.key|authenticat|unauthorized|(?:log|sign) ?in\b|(?:access|refresh) token/i],
  ['setup', /model.{0,80}(?:not.found|not supported|does not exist)|(?:unknown|invalid) model|environment variable/i],
  ['outage', /connect|network|timed? ?out|fetch failed|socket|overloaded|high demand|at capacity|terminated/i],
];

/** No wait cures these, although they may come with the status 429. */
const UNPAID =
  /out of credits|spend cap|credit balance|plan, upgrade|insufficient_quota|^Quota exceeded\. Check your plan/i;

/** Errors that a target's own size or content can cause. */
const TARGETS_OWN = /too (?:long|large)|context.(?:window|length)|(?:content|usage).(?:filter|polic)/i;

/** Whether nothing in an error tells if it is the agent's or the target's. */
export const isUnrecognised = ({ kind, message }: AgentError): boolean =>
  kind === 'request' && !TARGETS_OWN.test(message);

function kindOf(message: string, status: number): AgentError['kind'] {
  if (UNPAID.test(message)) return 'billing';
  if (status === 429) return 'quota';
  if (status === 408 || status >= 500) return 'outage';
  if (status >= 401 && status <= 403) return 'login';
  if (status === 404) return 'setup';
  return KINDS_BY_WORDING.find(([, wording]) => wording.test(message))?.[0] ?? 'request';
}

/** Reads "try again in ~42 min", and codex's "try again at 3:05 PM" or "at Jan 2nd, 2027 3:05 PM" in local time. */
function resetTimeIn(message: string, now: number): number | undefined {
  const wait = /try again in ~?((?:\d+(?:\.\d+)? ?[smhd][a-z]*[ ,]*)+)/i.exec(message)?.[1];
  if (wait) {
    const parts = wait.toLowerCase().match(/[\d.]+ ?(?:ms|[smhd])/g) ?? [];
    return parts.reduce((time, part) => time + parseDuration(part), now);
  }
  const [, day, clock] = /try again at (\w{3} \d+\w\w, \d{4} )?(\d+:\d\d [AP]M)/i.exec(message) ?? [];
  if (!clock) return undefined;
  // The seconds are left out, so the reset may come at any moment of that minute.
  return Date.parse(`${day?.replace(/\w\w,/, ',') ?? new Date(now).toDateString()} ${clock}`) + 60_000 || undefined;
}

/** Classifies an error event by its HTTP status (0 if it has none), else by its message. */
export function classifyError(message: string, status: number, retryAt?: number): AgentError {
  return { kind: kindOf(message, status), message, retryAt: retryAt ?? resetTimeIn(message, Date.now()) };
}

/** The event for a shell command that a CLI would not run. */
export function refusedCommand(command: string): AgentEvent {
  // In a longer script, the first program need not be the one that was refused.
  const start = /[;|&\n]/.test(command) ? undefined : /^[\w./-]+(?: [a-z][a-z-]*)?(?=\s|$)/.exec(command)?.[0];
  const allow = command.includes('$')
    ? 'Allow its commands in runtime.allow, and have the agent spell out the value of each variable.'
    : `To allow it, add ${start ? `"${start}"` : 'its commands'} to runtime.allow.`;
  return { type: 'refused', action: command, allow };
}

/** A result that ends the run and counts against no target, for an error that every target would hit. */
export function needsPerson(symptom: string, said: string, advice: string): AttemptResult {
  const words = lastLines(said.trim().slice(0, 2000), 20) || '(It gave no reason.)';
  const message = `${symptom}:\n${indent(words)}\n${advice}`;
  return { outcome: 'infra', symptom, reason: oneLine(words), halt: { exit: EXIT.needsPerson, message } };
}

export function resultFromError({ name, help }: Agent, { kind, message, retryAt }: AgentError): AttemptResult {
  const reason = oneLine(message, 2000);
  switch (kind) {
    case 'login':
      return needsPerson(
        `${name} could not log in`,
        message,
        `Check its key or account (${help.login}), then run again.`,
      );
    case 'billing':
      return needsPerson(`${name}'s account cannot pay`, message, 'Add credit or raise its limit, then run again.');
    case 'setup':
      return needsPerson(
        `${name} cannot work as it is set up`,
        message,
        "Check the agent's model and its own settings.",
      );
    case 'request':
      return { outcome: 'failed', symptom: symptomOf(`${name}: ${reason}`), reason };
    default: {
      const symptom = kind === 'quota' ? `${name} hit a usage limit` : `${name} cannot reach its model`;
      return { outcome: 'infra', symptom, reason, retry_at: Math.ceil(Math.max(retryAt ?? 0, Date.now())) };
    }
  }
}
