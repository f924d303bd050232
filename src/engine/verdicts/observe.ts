import { join } from 'node:path';
import type { DeliveryState } from '../../deliver/delivery.ts';
import type { Measurer } from '../../measure/measurer.ts';
import type { Answer } from '../../spec/commands/roles.ts';
import { didNotStart } from '../../spec/commands/roles.ts';
import type { AttemptResult } from '../../state/attempt-result.ts';
import { appendToLog } from '../../state/journal/attempt-log.ts';
import type { Journal } from '../../state/journal/writer.ts';
import type { Standing } from '../../state/ledger/standings.ts';
import type { Target } from '../../state/target.ts';
import { lastLines } from '../../sys/text/phrases.ts';
import { resultFromExit, showsOutage } from '../../work/symptom.ts';
import type { CurrentPlan } from '../current-plan.ts';
import { notStarted, type TargetCommands } from '../target-commands.ts';
import type { Observation, Question } from './observation.ts';
import { unjudgedAttempt } from './unjudged.ts';

/** Answers the questions that `decide` asks, by running the spec's commands. */
export class Observer {
  readonly #plan: CurrentPlan;
  readonly #commands: TargetCommands;
  readonly #measurer: Measurer;
  readonly #journal: Journal;
  readonly #signal: AbortSignal;

  constructor(plan: CurrentPlan, commands: TargetCommands, measurer: Measurer, journal: Journal, signal: AbortSignal) {
    this.#plan = plan;
    this.#commands = commands;
    this.#measurer = measurer;
    this.#journal = journal;
    this.#signal = signal;
  }

  /** What is known before any command has run. */
  observe(target: Target, isListed: boolean, standing: Standing, delivery?: DeliveryState): Observation {
    const attempt = unjudgedAttempt(this.#journal, standing, target.id);
    return {
      target,
      isListed,
      attempt,
      landed: this.#journal.state.landed.get(target.id)?.effect,
      delivery,
      run: this.#journal.id,
      now: Date.now(),
      rungs: this.#plan.settings.rungs,
    };
  }

  async answer(question: Question, observation: Observation): Promise<Observation> {
    const { target } = observation;
    const { pending = 'false', verify = 'true' } = this.#plan.spec.runtime;
    switch (question) {
      case 'pending': {
        const { answer, ...doubt } = await this.#holds('pending', pending, target);
        return { ...observation, ...doubt, pending: answer };
      }
      case 'blocker':
        return { ...observation, ...(await this.#findBlocker(target)) };
      case 'verify':
        return this.#verify(verify, observation);
      case 'health': {
        const outage = await this.#commands.askHealth(this.#signal);
        return { ...observation, health: outage ? { outage } : 'passed' };
      }
    }
  }

  async #holds(
    role: 'pending' | 'when',
    command: string,
    target: Target,
  ): Promise<{ answer: Answer; unanswered?: string }> {
    let hasComplained = false;
    const result = await this.#commands.run(command, this.#commands.assignmentFor(target), {
      role,
      signal: this.#signal,
      onErrorOutput: (chunk) => {
        hasComplained ||= chunk.toString().trim() !== '';
      },
    });
    const { answer, output } = result;
    const field = role === 'pending' ? 'runtime.pending' : 'A blocker\'s "when"';
    if (didNotStart(result)) throw notStarted(field, command, output);
    // One that fails with an error, as for a mistake in it or a service that is down, has not said "no".
    const isError = answer === 'failed' && (hasComplained || showsOutage(lastLines(output, 3)));
    if (answer !== 'unknown' && !isError) return { answer };
    const cure = isError ? '\nIf that means "no", have it print nothing, as with 2>/dev/null.' : '';
    return {
      answer: 'unknown',
      unanswered: `${field} could not tell: ${resultFromExit(result, output).symptom}${cure}`,
    };
  }

  async #findBlocker(target: Target): Promise<Pick<Observation, 'blocker' | 'unanswered'>> {
    for (const blocker of this.#plan.spec.human_only_blockers) {
      if (blocker.when === undefined) continue;
      const { answer, unanswered } = await this.#holds('when', blocker.when, target);
      if (answer !== 'failed') return answer === 'passed' ? { blocker } : { blocker: 'unknown', unanswered };
    }
    return { blocker: 'none' };
  }

  /** A `verify` that could not reach what it asks has not said that the work is undone. */
  async #excusingOutage(verify: AttemptResult, { isListed }: Observation): Promise<AttemptResult> {
    if (verify.outcome !== 'failed') return verify;
    if (!isListed && showsOutage(verify.symptom ?? '')) return { ...verify, outcome: 'infra' };
    const outage = await this.#commands.askHealth(this.#signal);
    return outage ? { outcome: 'infra', symptom: outage } : verify;
  }

  async #verify(command: string, observation: Observation): Promise<Observation> {
    const { output, ...exit } = await this.#measurer.verify(
      command,
      this.#commands.assignmentFor(observation.target),
      this.#signal,
    );
    const verify = await this.#excusingOutage(resultFromExit(exit, output), observation);
    if (verify.outcome === 'infra')
      return { ...observation, verify, unanswered: `verify could not tell: ${verify.symptom}` };
    const { attempt } = observation;
    const { store, id } = this.#journal;
    const [run, serial] = attempt?.key.split('/') ?? [];
    if (!attempt || run !== id || verify.outcome !== 'failed' || output === '') return { ...observation, verify };

    // A failing `verify` is the best account of why an attempt failed, so it joins the attempt's log.
    const log = store.logPath(run, Number(serial));
    appendToLog(join(store.root, log), `\n[verify]\n${output}`);
    return { ...observation, verify, attempt: { ...attempt, log } };
  }
}
