import { type Document, isMap, isPair, isScalar, type Node, Scalar, visit } from 'yaml';
import { oneLine } from '../sys/text/phrases.ts';
import type { Problem } from './problems.ts';

// Valid YAML that does not mean what its author plainly meant.

interface Place {
  node: Node;
  /** The node as it was typed, and all of the file before and after it. */
  typed: string;
  before: string;
  after: string;
  /** The keys that lead to it. */
  keys: string[];
  depth: number;
}

const COMMAND_KEY = /^(?:\w+_command|command|run|check|when|worker|verify|pending|health|probe|notify|setup)$/;

const isCommand = ({ keys }: Place): boolean => keys[0] !== 'sample' && COMMAND_KEY.test(keys.at(-1) ?? '');
const isPlain = (node: Node): node is Scalar => isScalar(node) && node.type === Scalar.PLAIN;
const inQuotes = (text: string): string => `Put it in single quotes: '${text.replaceAll("'", "''")}'`;

/** `! grep` and `&>log`, where YAML takes the first word for itself. */
function droppedStart({ node: { tag, anchor }, typed, before }: Place): string | undefined {
  const mark = tag?.startsWith('!') ? tag : anchor && /^\W/.test(anchor) ? `&${anchor}` : undefined;
  if (!mark) return undefined;
  return `YAML would drop the "${mark}" at its start.\n${inQuotes(`${before.slice(before.lastIndexOf(mark))}${typed}`.trim())}`;
}

function cutAtHash({ node, typed, after }: Place): string | undefined {
  const [rest, comment = ''] = /^[ \t]+#(.*)/.exec(after) ?? [];
  if (!rest || !isPlain(node) || typeof node.value !== 'string') return undefined;
  const unclosed = /(?:^|\W)(["'])/.exec(typed.replace(/"[^"]*"|(?<!\w)'[^']*'/g, ' '))?.[1];
  const isSetting = /^[a-z\d_]+$/.test(typed) && !/^\d/.test(comment);
  const isText = (unclosed && comment.includes(unclosed)) || (/^#*[\p{L}\d]/u.test(comment) && !isSetting);
  if (!isText) return undefined;
  return `YAML would cut it at the "#".\n${inQuotes(typed + rest)}\nIf that is a comment, put a space after the "#".`;
}

/** A program that wraps long lines fills them, and a person breaks one at an operator or an option. */
function joinedLines(place: Place): string | undefined {
  const { node, typed, before } = place;
  if (!isCommand(place) || !isScalar(node) || !typed.includes('\n')) return undefined;
  const lines = `${before.slice(before.lastIndexOf('\n') + 1)}${typed}`.trimEnd().split('\n');
  const firstWord = (line = ''): string => line.trim().split(' ')[0] ?? '';
  const startsCommand = (line: string, previous: string): boolean =>
    /^\s*[\w./]/.test(line) &&
    /[^\s|&;\\({]$/.test(previous) &&
    (node.type === Scalar.BLOCK_FOLDED
      ? firstWord(line) === firstWord(previous)
      : isPlain(node) && previous.length + firstWord(line).length < 70);
  if (!lines.some((line, index) => index > 0 && startsCommand(line, lines[index - 1] as string))) return undefined;
  return 'YAML would join these lines into one command.\nPut "|" after the colon, and each command on a line under it.';
}

function backspace(place: Place): string | undefined {
  const { node, typed } = place;
  if (!isCommand(place) || !isScalar(node) || !typed.includes('\\b') || !String(node.value).includes('\b'))
    return undefined;
  return 'in double quotes, \\b is a backspace.\nWrite it as \\\\b.';
}

/** The items of a `for_each` reach commands as text. Anywhere else, a number in place of text is refused by its type. */
function respelledItem({ node, typed, keys }: Place): string | undefined {
  const isItem = keys.some((key, index) => key === 'in' && keys[index - 1] === 'for_each') && !keys.includes('http');
  if (!isItem || !isPlain(node) || typed === '' || typeof node.value === 'string' || String(node.value) === typed)
    return undefined;
  return `YAML would read ${typed} as ${node.value}.\nWrite "${typed}" in quotes to keep it, or write ${node.value}.`;
}

function repeatedKey({ node }: Place): string | undefined {
  const seen = new Set<string>();
  const keys = isMap(node) ? node.items.map(({ key }) => String(key)) : [];
  const repeated = keys.find((key) => seen.size === seen.add(key).size);
  return repeated && `has "${oneLine(repeated, 60)}" twice. Keys must be unique, so keep one.`;
}

/** Enough for the deepest record in a sample. */
const MAX_DEPTH = 220;
export const TOO_DEEP = `is nested more than ${MAX_DEPTH} deep. Move such data into a file.`;

const tooDeep = ({ depth }: Place): string | undefined => (depth > MAX_DEPTH ? TOO_DEEP : undefined);

const TRAPS = [tooDeep, repeatedKey, droppedStart, cutAtHash, joinedLines, backspace, respelledItem];

/** The first value that YAML would silently change. */
export function findTrap(document: Document, text: string): Problem | undefined {
  let trap: Problem | undefined;
  visit(document, {
    Value(_key, node, path) {
      const [start = 0, end = 0] = node.range ?? [];
      const keys = path.flatMap((parent) => (isPair(parent) ? String(parent.key) : []));
      const [before, typed, after] = [text.slice(0, start), text.slice(start, end), text.slice(end)];
      const place = { node, keys, depth: path.length - keys.length, before, typed, after };
      const message = TRAPS.map((check) => check(place)).find(Boolean);
      if (!message) return undefined;
      trap = { field: keys.at(-1) ?? 'answers', line: before.split('\n').length, message };
      return visit.BREAK;
    },
  });
  return trap;
}
