/** HTML that is safe to put in a page. */
export class Markup {
  readonly #source: string;

  constructor(source: string) {
    this.#source = source;
  }

  toString(): string {
    return this.#source;
  }
}

export type Content = Markup | string | number | false | null | undefined | Content[];

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.toString();
  if (Array.isArray(content)) return content.map(sourceOf).join('');
  if (content === false || content === null || content === undefined) return '';
  return String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

const compacted = new WeakMap<TemplateStringsArray, string[]>();

/** A template tag that escapes every value, except the results of `html`. The template's line breaks are dropped. */
export function html(template: TemplateStringsArray, ...values: Content[]): Markup {
  const parts = compacted.get(template) ?? template.map((part) => part.replace(/\n */g, ''));
  compacted.set(template, parts);
  return new Markup(parts.reduce((source, part, index) => source + sourceOf(values[index - 1]) + part));
}
