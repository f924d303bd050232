import { type SavedAnswers, saveAnswers } from '../../author/interview/saved-answers.ts';
import type { Trial } from '../../author/interview/trial.ts';
import type { Preset } from '../../author/presets/preset.ts';
import { loadPreset } from '../../author/presets/presets.ts';
import { type Resolution, resolveAnswers } from '../../spec/resolve.ts';
import { messageOf } from '../../sys/errors.ts';
import { isObject, type JsonObject, valueAt } from '../../sys/text/json.ts';
import { indent, printable } from '../../sys/text/phrases.ts';
import { textPrinter, warn } from '../output.ts';
import { fitToTerminal } from '../wrapping.ts';

function withValue(answers: JsonObject, field: string, value: unknown): JsonObject {
  const [key = field, innerKey] = field.split('.');
  const { [key]: earlier, ...others } = answers;
  const next = innerKey ? withValue(isObject(earlier) ? earlier : {}, innerKey, value) : value;
  const isEmpty = next === undefined || (isObject(next) && Object.keys(next).length === 0);
  return isEmpty ? others : { ...others, [key]: next };
}

/** The answers so far. Each change is saved as it is made, so that nothing has to happen on Ctrl-C. */
export class Session {
  readonly root: string;
  readonly preset?: Preset;
  #draft: SavedAnswers;
  #hasWarned = false;
  /** `null` once a trial of the current commands has been declined, or has failed. */
  trial?: Trial | null;

  constructor(root: string, draft: SavedAnswers) {
    this.root = root;
    this.#draft = draft;
    if (draft.preset) this.preset = loadPreset(draft.preset, root);
  }

  resolve(): Resolution {
    return resolveAnswers(this.#draft.answers);
  }

  /** An answer as it was typed. `field` is a name such as `goal` or `runtime.verify`. */
  get(field: string): unknown {
    return valueAt(this.#draft.answers, field) ?? undefined;
  }

  set(field: string, value: unknown): void {
    this.#draft.answers = withValue(this.#draft.answers, field, value);
    this.#save();
  }

  /** What validation would say about this field if it had this value. */
  preview(field: string, value: unknown): { error?: string; warning?: string } {
    const { errors, warnings } = resolveAnswers(withValue(this.#draft.answers, field, value));
    const [error, warning] = [errors, warnings].map((list) => list.find((each) => each.field.startsWith(field)));
    return { error: error && `This ${error.message}`.replace(/^This "/, '"'), warning: warning?.message };
  }

  /** Asks a question, unless the resumed draft has already completed it. */
  async once(name: string, ask: () => Promise<void>): Promise<void> {
    if (this.#draft.finished.includes(name)) return;
    await ask();
    this.#draft.finished.push(name);
    this.#save();
  }

  say(text: string, colour?: 'yellow' | 'red'): void {
    const { line, paint } = textPrinter();
    const shown = indent(fitToTerminal(printable(text), 2));
    line(colour ? paint(colour, shown) : shown);
  }

  #save(): void {
    try {
      saveAnswers(this.root, this.#draft);
    } catch (error) {
      if (!this.#hasWarned) warn(`these answers will not survive Ctrl-C: ${messageOf(error)}`);
      this.#hasWarned = true;
    }
  }
}
