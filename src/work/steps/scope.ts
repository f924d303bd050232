import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SAVED_PREFIX } from '../../spec/commands/variables.ts';
import { type JsonObject, toJson } from '../../sys/text/json.ts';

/** Linux allows 128 KiB in one variable, and no program starts if one is larger. */
const MAX_VARIABLE_BYTES = 100 * 1024;

export const asText = (value: unknown): string =>
  typeof value === 'string' ? value : value === null || value === undefined ? '' : toJson(value);

export const shellName = (name: string): string => SAVED_PREFIX + name.toUpperCase();

interface Binding {
  value: unknown;
  /** Cached, since many iterations may share the variable. */
  env?: Record<string, string>;
}

let filesWritten = 0;

function variablesFor(name: string, value: unknown, folder: () => string): Record<string, string> {
  const variable = name.toUpperCase();
  const text = asText(value);
  if (Buffer.byteLength(text) <= MAX_VARIABLE_BYTES) return { [variable]: text };
  const file = join(folder(), `variable-${++filesWritten}`);
  writeFileSync(file, text);
  return { [`${variable}_FILE`]: file };
}

/** The variables and conversations that a step can see. */
export class Scope {
  readonly conversations: Map<string, string>;
  readonly #bindings: Map<string, Binding>;

  constructor(parent?: Scope) {
    this.conversations = new Map(parent?.conversations);
    this.#bindings = new Map(parent ? parent.#bindings : []);
  }

  set(name: string, value: unknown): void {
    this.#bindings.set(name, { value });
  }

  /** Takes what `branch` has set since it was copied from `origin`. With `onlyKnown`, no new variable. */
  adopt(branch: Scope, origin: Scope, { onlyKnown = false } = {}): void {
    for (const [name, binding] of branch.#bindings) {
      if (binding !== origin.#bindings.get(name) && (!onlyKnown || this.#bindings.has(name)))
        this.#bindings.set(name, binding);
    }
    for (const [id, conversation] of branch.conversations) {
      if (conversation !== origin.conversations.get(id)) this.conversations.set(id, conversation);
    }
  }

  values(): JsonObject {
    return Object.fromEntries([...this.#bindings].map(([name, { value }]) => [name, value]));
  }

  /** For shell commands. A value too large for a variable goes into a file in `folder`. */
  forCommands(folder: () => string): Record<string, string> {
    const env: Record<string, string> = {};
    for (const [name, binding] of this.#bindings) {
      binding.env ??= variablesFor(name, binding.value, folder);
      Object.assign(env, binding.env);
    }
    return env;
  }
}
