import { forEachChild, parse, type SyntaxNode } from 'unbash';

/** The text of a node, in which each node has been passed through `amend`, the innermost first. */
function rewrite(script: string, node: SyntaxNode, amend: (text: string, node: SyntaxNode) => string): string {
  let text = '';
  let at = node.pos;
  forEachChild(node, (child) => {
    // The body of a here-document lies outside its command.
    if (child.pos < at || child.end > node.end) return;
    text += script.slice(at, child.pos) + rewrite(script, child, amend);
    at = child.end;
  });
  return amend(text + script.slice(at, node.end), node);
}

/** Blanks out quoted text, so that nothing in it is taken for an option or a program. Every character keeps its place. */
export const withoutQuoted = (script: string): string =>
  rewrite(script, parse(script), (text, { type }) => (type.endsWith('Quoted') ? '_'.repeat(text.length) : text));

/** A script in which each simple command, without the redirections at its end, has been passed through `amend`. */
export function mapCommands(script: string, amend: (command: string) => string): string {
  return rewrite(script, parse(script), (text, node) => {
    if (node.type !== 'Command' || !node.name) return text;
    const redirections = script.slice((node.args.at(-1) ?? node.name).end, node.end);
    return amend(text.slice(0, text.length - redirections.length)) + redirections;
  });
}

/** The commands that a script runs one after another, on separate lines or joined by `&&` or `;`. */
export function stepsIn(script: string): string[] {
  return parse(script)
    .commands.flatMap((statement): readonly SyntaxNode[] => {
      const { command, background } = statement;
      if (background) return [statement];
      return command.type === 'AndOr' && !command.operators.includes('||') ? command.commands : [command];
    })
    .map(({ pos, end }) => script.slice(pos, end));
}

/** The stages of the pipeline that a script ends with. */
export function lastPipelineIn(script: string): string[] {
  const last = parse(script).commands.at(-1)?.command;
  const pipeline = last?.type === 'AndOr' ? last.commands.at(-1) : last;
  const stages = pipeline?.type === 'Pipeline' ? pipeline.commands : pipeline ? [pipeline] : [];
  return stages.map(({ pos, end }) => script.slice(pos, end));
}

/** The words of a script as they are written, if it is one program with arguments, to which more can be appended. */
export function wordsIn(script: string): string[] | undefined {
  const [only, ...others] = parse(script).commands;
  const command = only?.command;
  if (command?.type !== 'Command' || !command.name || command.redirects.length > 0) return undefined;
  if (others.length > 0 || script.slice(command.end).trim()) return undefined;
  return [...command.prefix, command.name, ...command.args].map(({ pos, end }) => script.slice(pos, end));
}

/** Matches a program by any path. `name` is the source of a regular expression. */
export const programPattern = (name: string): RegExp => new RegExp(String.raw`(?<![^\s/])${name}(?!\S)`);

const VALUE = String.raw`(?:'[^']*'|"[^"]*"|[^\s'"])+`;

/** Removes options that stand alone, and those that are `valued`. Both are patterns such as `-b|--bail`. */
export function withoutOptions(command: string, flags: string, valued = '(?!)'): string {
  const option = String.raw`\s+(?:(?:${flags})(?:=${VALUE})?|(?:${valued})[= ]${VALUE})(?!\S)`;
  return command.replace(new RegExp(option, 'g'), '');
}
