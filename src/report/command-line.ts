import { shellQuote } from '../sys/text/phrases.ts';

/** Characters that a terminal drops or interprets, so that they would be lost in a copy and paste. */
const INVISIBLE = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/u;

const asBytes = (character: string): string => Buffer.from(character).toString('hex').replace(/../g, '\\x$&');

function word(text: string): string {
  if (!INVISIBLE.test(text)) return shellQuote(text);
  const spelled = [...text].map((each) => (INVISIBLE.test(each) || "'\\!".includes(each) ? asBytes(each) : each));
  return `$'${spelled.join('')}'`;
}

/** A create-loop command on one visible line, which means exactly these words when it is pasted into bash or zsh. */
export function commandLine(name: string, operands: string[], flags: string[] = []): string {
  const words = operands.some((operand) => operand.startsWith('-'))
    ? [...flags, '--', ...operands]
    : [...operands, ...flags];
  return ['create-loop', name, ...words.map(word)].join(' ');
}

/** Such a command, narrowed to one repository if one is given. */
export const withRepo = (command: string, repo: string | undefined): string =>
  repo === undefined ? command : command.replace(/^\S+ \S+/, (start) => `${start} --repo ${word(repo)}`);
