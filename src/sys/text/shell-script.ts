const QUOTED = /'[^']*'|"(?:[^"\\]|\\.)*"|\\./gs;

/** Blanks out quoted text, so that a `|` or `;` in it is not taken for the shell's. Every character keeps its place. */
export const withoutQuoted = (script: string): string =>
  script.replace(QUOTED, (text) => (text === '\\\n' ? ' ' : '_').repeat(text.length));

/** Splits a script where `separator` matches outside quotes. */
export function splitScript(script: string, separator: RegExp): string[] {
  let end = 0;
  return withoutQuoted(script)
    .split(separator)
    .map(({ length }) => {
      end += length;
      return script.slice(end - length, end);
    });
}

/** Splits so that commands and what stands between them alternate. A comment or a redirection is no part of a command. */
const BETWEEN_COMMANDS = /(\s*(?:&&|\|\|?|[;\n)]|(?<!\S)#.*|\d?[<>]+&?\s*[^\s;&|)]*)\s*)/;

/** A script in which each simple command has been passed through `amend`. */
export function mapCommands(script: string, amend: (command: string) => string): string {
  return splitScript(script, BETWEEN_COMMANDS)
    .map((part, index) => (index % 2 === 0 && part ? amend(part) : part))
    .join('');
}
