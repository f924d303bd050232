import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import type { Usage } from '../../state/attempt-result.ts';
import { lineFollower } from '../../sys/files/follow.ts';
import { valueAt } from '../../sys/text/json.ts';
import type { AgentCall } from './agent.ts';
import { numberAt, objectIn, textAt } from './fields.ts';
import { codexHome } from './trust.ts';

const NONE: Usage = { input_tokens: 0, output_tokens: 0 };

/** The tokens of each conversation so far, because codex reports only a running total. */
const totals = new Map<string, Usage>();

/**
 * The tokens of one call. codex prints them only when it ends, which is too late for a budget. So with one, they are
 * also read from its file of the conversation, which gains a record for each request.
 */
export class CodexTokens {
  readonly #id: string;
  readonly #hasBudget: boolean;
  #counted: Usage;
  #newLines?: () => Iterable<string>;

  constructor(id: string, { after, budgetUsd }: AgentCall) {
    this.#id = id;
    this.#hasBudget = budgetUsd !== undefined;
    this.#counted = totals.get(after?.conversation ?? '') ?? NONE;
  }

  /** What has been used beyond the last total. */
  upTo(total: unknown): Usage {
    const before = this.#counted;
    const input_tokens = Math.max(0, numberAt(total, 'input_tokens') - before.input_tokens);
    const output_tokens = Math.max(0, numberAt(total, 'output_tokens') - before.output_tokens);
    this.#counted = {
      input_tokens: before.input_tokens + input_tokens,
      output_tokens: before.output_tokens + output_tokens,
    };
    totals.set(this.#id, this.#counted);
    return { input_tokens, output_tokens };
  }

  /** What the file has gained. */
  recorded(): Usage {
    if (!this.#hasBudget) return NONE;
    this.#newLines ??= this.#follow();
    const payloads = [...(this.#newLines?.() ?? [])]
      .filter((line) => line.includes('"token_usage_record"'))
      .map((line) => objectIn(line)?.payload);
    const last = payloads.findLast((payload) => textAt(payload, 'thread_id') === this.#id);
    return this.upTo(valueAt(last, 'thread_token_usage'));
  }

  #follow(): (() => Iterable<string>) | undefined {
    const [file] = globSync(`*/*/*/*-${this.#id}.jsonl`, { cwd: join(codexHome(), 'sessions'), absolute: true });
    return file === undefined ? undefined : lineFollower(file);
  }
}
