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
  text?: string;
  file?: string;
}

let filesWritten = 0;

function writeValue(text: string, folder: string): string {
  const file = join(folder, `variable-${++filesWritten}`);
  writeFileSync(file, text);
  return file;
}

const mentions = (command: string, name: string): boolean => new RegExp(`\\b${SAVED_PREFIX}${name}\\b`).test(command);

/** A variable that `command` would find empty, because its value is only in a file that the command does not read. */
export function variableTooLarge(command: string, saved: Record<string, string> = {}): string | undefined {
  const name = Object.keys(saved)
    .flatMap((key) => /^(.+)_FILE$/.exec(key)?.[1] ?? [])
    .find((name) => !(name in saved) && mentions(command, name) && !mentions(command, `${name}_FILE`));
  return name && SAVED_PREFIX + name;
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

  /** For a shell command. A value goes into a file in `folder` if it is too large for a variable, or `command` asks. */
  forCommands(folder: () => string, command: string): Record<string, string> {
    const variables: Record<string, string> = {};
    const files: Record<string, string> = {};
    for (const [key, binding] of this.#bindings) {
      const name = key.toUpperCase();
      binding.text ??= asText(binding.value);
      const fits = Buffer.byteLength(binding.text) <= MAX_VARIABLE_BYTES;
      if (fits) variables[name] = binding.text;
      if (fits && !command.includes(`${SAVED_PREFIX}${name}_FILE`)) continue;
      binding.file ??= writeValue(binding.text, folder());
      files[`${name}_FILE`] = binding.file;
    }
    return { ...files, ...variables };
  }
}
