const QUOTED_OR_COMMENT = /'[^']*'|"(?:[^"\\]|\\[\s\S])*"|\\[\s\S]|(?<!\S)#.*/g;

/** Blanks out quoted text, so that a `|` or `;` in it is not taken for the shell's. Every character keeps its place. */
export const withoutQuoted = (script: string): string =>
  script.replace(QUOTED_OR_COMMENT, (text) =>
    text === '\\\n' ? '  ' : (text[0] === '#' ? '#' : '_').repeat(text.length),
  );

/** Matches a program by any path. `name` is the source of a regular expression. */
export const programPattern = (name: string): RegExp => new RegExp(String.raw`(?<![^\s/(])${name}(?!\S)`);

/** Removes options that stand alone, and those that are `valued`. Both are patterns such as `-b|--bail`. */
export function withoutOptions(command: string, flags: string, valued = '(?!)'): string {
  return command.replace(new RegExp(String.raw`\s+(?:(?:${flags})(?:=\S+)?|(?:${valued})[= ]\S+)(?!\S)`, 'g'), '');
}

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
const BETWEEN_COMMANDS = /(\s*(?:&&|\|\|?|[;\n]|\)(?= *(?:[;&|\n]|$))|(?<!\S)#.*|\d?[<>]+&?\s*[^\s;&|)]*)\s*)/;

/** A script in which each simple command has been passed through `amend`. */
export function mapCommands(script: string, amend: (command: string) => string): string {
  return splitScript(script, BETWEEN_COMMANDS)
    .map((part, index) => (index % 2 === 0 && part ? amend(part) : part))
    .join('');
}
