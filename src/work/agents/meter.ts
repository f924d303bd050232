import type { Price } from '../../spec/agent.ts';
import type { Usage } from '../../state/attempt-result.ts';

/** Adds up what one agent call costs. A cost that the agent reports counts. Without one, its tokens do, at `price`. */
export class Meter {
  readonly #price?: Price;
  #reportedUsd = 0;
  #input = 0;
  #output = 0;
  #estimatedInput = 0;
  #unsizedTurns = 0;

  constructor(price?: Price) {
    this.#price = price;
  }

  add({ cost_usd = 0, input_tokens, output_tokens }: Usage): void {
    this.#reportedUsd += cost_usd;
    this.#input += input_tokens;
    this.#output += output_tokens;
  }

  /** For an agent that gives its tokens only at the end: each turn sends the whole context, whose size may come late. */
  addTurn(contextTokens = 0): void {
    this.#estimatedInput += contextTokens * ++this.#unsizedTurns;
    if (contextTokens > 0) this.#unsizedTurns = 0;
  }

  get hasTokens(): boolean {
    return this.#input + this.#output + this.#estimatedInput > 0;
  }

  /** Undefined if it is unknown. Agents report a cost of zero for a model whose price they do not know. */
  get costUsd(): number | undefined {
    if (this.#reportedUsd > 0) return this.#reportedUsd;
    if (!this.#price || !this.hasTokens) return undefined;
    return ((this.#input || this.#estimatedInput) * this.#price.input + this.#output * this.#price.output) / 1e6;
  }

  /** What is to be counted beyond the reported cost. If the cost is unknown, that is all that it was allowed. */
  unreportedUsd(allowanceUsd = 0): number {
    return (this.costUsd ?? allowanceUsd) - this.#reportedUsd;
  }
}
