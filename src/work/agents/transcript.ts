import type { AttemptResult, Usage } from '../../state/attempt-result.ts';
import { costing } from '../../state/attempt-result.ts';
import { oneLine, printable } from '../../sys/text/phrases.ts';
import type { Agent, AgentError, AgentEvent, Limit } from './agent.ts';
import { type Allowance, OUT_OF_BUDGET } from './budget.ts';
import type { AgentReply, AgentRequest } from './conversation.ts';
import { isUnrecognised, needsPerson, resultFromError } from './errors.ts';
import { summarizeInput } from './fields.ts';
import { Meter } from './meter.ts';

/**
 * The longest retry delay left to the CLI. The run does longer waits itself, so they are visible and do not use the
 * attempt's time.
 */
const MAX_WAIT_IN_CLI_MS = 60_000;
/** If an attempt times out after the model has been silent this long, it counts as an outage. */
const OUTAGE_SILENCE_MS = 5000;

/** Collects the events of one agent call, and derives its result from them. */
export class Transcript {
  /** Its allowance from the run's budget, or else its own budget. */
  readonly budgetUsd: number | undefined;
  /** Whether the CLI should be terminated now. */
  shouldEnd = false;
  /** The quota or outage that the CLI was waiting on when it was cut off, if any. */
  outageAtCutOff?: AttemptResult;
  readonly #meter: Meter;
  readonly #allowance?: Allowance;
  readonly #agent: Agent;
  readonly #request: AgentRequest;
  readonly #said: Omit<AgentReply, 'result'> = { text: '' };
  #progress: 'silent' | 'working' | 'done' = 'silent';
  #askedAt: number | undefined = Date.now();
  #turns = 0;
  #wasCutOff = false;
  #hasAnswered = false;
  #wrote?: string;
  #limit?: Limit;
  #trouble?: AgentError;
  #refused?: AgentEvent & { type: 'refused' };

  constructor(agent: Agent, request: AgentRequest, allowance: Allowance | undefined) {
    this.#agent = agent;
    this.#request = request;
    this.#meter = new Meter(request.settings.price);
    this.#allowance = allowance;
    this.budgetUsd = allowance?.usd ?? request.settings.budget_usd;
  }

  /** Its time has run out, or the run is stopping. */
  readonly cutOff = (): void => {
    this.#wasCutOff = true;
    this.outageAtCutOff = this.#currentOutage();
  };

  /** Counts what the CLI has not reported. An unknown cost is taken to be its whole allowance, if a model turn began. */
  settle(): void {
    const meter = this.#meter;
    const hasBegun = this.#hasAnswered || meter.hasTokens || (this.#wasCutOff && !this.outageAtCutOff);
    const cost_usd = hasBegun ? meter.unreportedUsd(this.#allowance?.usd) : 0;
    if (cost_usd === 0) return;
    this.#spend(costing(cost_usd));
    if (meter.costUsd === undefined)
      this.#log(`No cost came back, so the $${cost_usd.toFixed(2)} that it was allowed count as spent.`);
  }

  #currentOutage(): AttemptResult | undefined {
    const agent = this.#agent;
    const trouble = this.#trouble;
    if (trouble?.kind === 'quota' || trouble?.kind === 'outage') return resultFromError(agent, trouble);
    const isUnanswered = agent.retriesSilently && Date.now() - (this.#askedAt ?? Infinity) > OUTAGE_SILENCE_MS;
    return isUnanswered ? resultFromError(agent, { kind: 'outage', message: 'The model did not answer.' }) : undefined;
  }

  /** Whether the call ended with an error that may be the agent's or the target's. */
  get hasUnrecognisedError(): boolean {
    return !this.#limit && this.#trouble !== undefined && isUnrecognised(this.#trouble);
  }

  add(event: AgentEvent): void {
    switch (event.type) {
      case 'conversation':
        this.#said.conversation = event.id;
        this.#askedAt = undefined;
        break;
      case 'text':
        this.#heard('working');
        this.#said.text = event.text;
        this.#log(event.text);
        break;
      case 'tool':
        this.#heard('working');
        this.#log(oneLine(`> ${event.name} ${summarizeInput(event.input).slice(0, 1000)}`, 300));
        break;
      case 'note':
        this.#log(event.text);
        break;
      case 'usage':
        this.#meter.add(event.usage);
        if (Object.values(event.usage).some(Boolean)) this.#spend(event.usage);
        break;
      case 'turn':
        this.#askedAt = Date.now();
        this.#meter.addTurn(event.contextTokens);
        this.#countTurn();
        break;
      case 'wrote':
        this.#wrote = event.action;
        this.shouldEnd = true;
        break;
      case 'refused':
        this.#refused = event;
        this.#log(`Refused: ${event.action}\n${event.allow}`);
        break;
      case 'limit':
        this.#limit = event.limit;
        break;
      case 'trouble':
        this.#meet(event.trouble);
        break;
      case 'done':
        this.#heard('done');
        this.#said.data = event.data;
    }
  }

  /**
   * The call's result. `stray` is output that was not an event. `exitCode` is absent if create-loop terminated the CLI.
   */
  reply(stray: string, exitCode?: number): AgentReply {
    return { ...this.#said, result: this.#result(stray, exitCode) };
  }

  #spend(usage: Usage): void {
    this.#request.spend(usage);
    if (this.#allowance) this.#allowance.spentUsd += usage.cost_usd ?? 0;
  }

  #log(text: string): void {
    if (text.trim()) this.#request.log(`${printable(text).trim()}\n`);
  }

  #heard(progress: 'working' | 'done'): void {
    this.#progress = progress;
    this.#hasAnswered ||= progress === 'working';
    this.#trouble = undefined;
  }

  #countTurn(): void {
    const { supports } = this.#agent;
    const isOutOfTurns = ++this.#turns >= (this.#request.settings.max_turns ?? Infinity);
    if (supports.max_turns === 'counted' && isOutOfTurns) this.#limit = 'max_turns';
    const isOutOfMoney = (this.#meter.costUsd ?? 0) >= (this.budgetUsd ?? Infinity);
    if (supports.budget_usd !== 'flag' && isOutOfMoney) this.#limit = 'budget_usd';
    if (this.#limit) this.shouldEnd = true;
  }

  #meet(trouble: AgentError): void {
    // One retry is allowed, because that is when a CLI renews an expired token.
    const isLockedOut = ['login', 'billing'].includes(trouble.kind) && this.#trouble?.kind === trouble.kind;
    if (isLockedOut || (trouble.retryAt ?? 0) > Date.now() + MAX_WAIT_IN_CLI_MS) this.shouldEnd = true;
    if (trouble.message !== this.#trouble?.message) this.#log(trouble.message);
    this.#trouble = trouble;
  }

  #result(stray: string, exitCode: number | undefined): AttemptResult {
    const { name } = this.#agent;
    const { settings, access } = this.#request;
    if (this.#wrote) {
      const advice = 'Have it ask before it edits, in its own settings, or use another agent to read.';
      return needsPerson(`${name} wrote without asking, and was only to read`, this.#wrote, advice);
    }
    if (this.#limit === 'budget_usd' && this.#allowance?.isLast) return OUT_OF_BUDGET;
    if (this.#limit) {
      const share = this.#limit === 'budget_usd' && settings.budget_usd === undefined && this.#allowance?.usd;
      const reason = share
        ? `${name} was stopped at its share of the run's budget, $${share.toFixed(2)}. To allow more, give the agent a budget_usd.`
        : `${name} was stopped at its ${this.#limit} of ${settings[this.#limit] ?? 'the size in its args'}.`;
      return { outcome: 'failed', symptom: `${this.#limit} reached`, reason };
    }
    if (this.#trouble) return resultFromError(this.#agent, this.#trouble);
    if (this.#progress === 'silent') {
      return needsPerson(
        `${name} would not start (exit ${exitCode})`,
        stray,
        "Check the agent's args, model and login.",
      );
    }
    // An agent that is talked to is ended once it has replied, and some stop at a refusal without a last message.
    const hasEndedWell = exitCode === 0 || 'connect' in this.#agent;
    if (hasEndedWell && (this.#progress === 'done' || (this.#refused && exitCode === 0))) {
      // A reader is meant to be refused writes.
      const refused = access === 'write' && this.#refused;
      if (!refused) return { outcome: 'finished' };
      return {
        outcome: 'finished',
        reason: `${name} was refused \`${oneLine(refused.action, 500)}\`. ${refused.allow}`,
      };
    }
    return {
      outcome: 'failed',
      symptom: `${name} ended early (exit ${exitCode})`,
      reason: oneLine(stray, 2000) || undefined,
    };
  }
}
