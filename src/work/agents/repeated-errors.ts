import { agentLabel } from '../../spec/agent.ts';
import type { CommandRunner } from '../../spec/commands/runner.ts';
import type { AttemptResult } from '../../state/attempt-result.ts';
import { toJson } from '../../sys/text/json.ts';
import type { AgentRequest } from './conversation.ts';
import { needsPerson } from './errors.ts';

/**
 * Tells whose fault one agent's unrecognised errors are. One that goes on to another target is the agent's, and one that
 * stays with its target is that target's. The first time, nobody can tell, so nothing is charged.
 */
export class RepeatedErrors {
  readonly #agentName: string;
  readonly #excused = new Set<string>();
  #last?: { targetId: string; symptom?: string };

  constructor(agentName: string) {
    this.#agentName = agentName;
  }

  /** A conversation has ended without such an error, so the agent works. */
  clear(): void {
    this.#last = undefined;
  }

  judge(targetId: string, failure: AttemptResult): AttemptResult {
    const { symptom, reason = '' } = failure;
    const last = this.#last;
    this.#last = { targetId, symptom };
    if (last && last.symptom === symptom && last.targetId !== targetId) {
      const advice = "Check the agent's account, model and settings, then run again.";
      return needsPerson(`${this.#agentName} gave the same error on different targets`, reason, advice);
    }
    const key = toJson([targetId, symptom]);
    if (this.#excused.has(key)) return failure;
    this.#excused.add(key);
    return { ...failure, outcome: 'infra' };
  }
}

/** A run has one runner, so what is kept here lasts as long as the run. */
const byRun = new WeakMap<CommandRunner, Map<string, RepeatedErrors>>();

/** The errors that this agent and model have had in this run. */
export function repeatedErrorsOf({ runner, settings }: AgentRequest): RepeatedErrors {
  const name = agentLabel(settings);
  const byAgent = byRun.get(runner) ?? new Map<string, RepeatedErrors>();
  const key = toJson([name, settings.model]);
  const errors = byAgent.get(key) ?? new RepeatedErrors(name);
  byRun.set(runner, byAgent.set(key, errors));
  return errors;
}
