import type { Node } from 'web-tree-sitter';
import type { Finding } from '../../../state/target.ts';
import { type Language, languageOf } from '../file-kinds.ts';
import type { ChangedFile, FileVersion } from '../guard.ts';
import { parse } from './parser.ts';

export type Span = Pick<Node, 'startIndex' | 'endIndex'>;

/** The names of nodes. One list serves all the grammars, which agree wherever they share a name. */
export const types = (names: string): string[] => names.trim().split(/\s+/);

const COMMENTS = types('comment line_comment block_comment hash_bang_line');
const STRING_CONTENTS = types(`string_fragment string_content multiline_string_fragment regex_pattern jsx_text
  interpreted_string_literal_content raw_string_literal_content raw_string heredoc_body`);
/** Without a grammar, only a comment that has a line to itself is known as one. */
const PLAIN_COMMENT = /(?<=^[ \t]{0,80})(?:\/\/|# |-- ).*|<!--[\s\S]{0,500}?-->/gm;

/** Chinese and Japanese have no spaces, so each character counts. */
export const wordsOf = (text: string): string[] => text.match(/[\p{sc=Han}\p{sc=Hira}]|[\p{L}\p{N}_$]+/gu) ?? [];

/** What is left of a piece of code whatever a formatter does to its spaces, quotes and punctuation. */
export const fingerprint = (text: string): string => wordsOf(text).join(' ');

export const contains = (outer: Span, { startIndex }: Span): boolean =>
  outer.startIndex <= startIndex && startIndex < outer.endIndex;

export const spanOf = ({ 0: text, index }: RegExpExecArray): Span => ({
  startIndex: index,
  endIndex: index + text.length,
});

/** The first of these fields that the node has. */
export const field = (node: Node | null | undefined, ...names: string[]): Node | undefined =>
  names.reduce<Node | undefined>((found, name) => found ?? node?.childForFieldName(name) ?? undefined, undefined);

/** The arguments, elements or statements of a node. */
export const itemsOf = (node: Node | null | undefined): Node[] =>
  node?.namedChildren.filter(({ type }) => !COMMENTS.includes(type)) ?? [];

/** From the nearest outwards. */
export const ancestorsOf = ({ parent }: Node): Node[] => (parent ? [parent, ...ancestorsOf(parent)] : []);

function blanked(text: string, spans: Span[], characters: RegExp): string {
  let result = '';
  for (const { startIndex, endIndex } of spans) {
    result += text.slice(result.length, startIndex);
    result += text.slice(result.length, endIndex).replace(characters, (run) => ' '.repeat(run.length));
  }
  return result + text.slice(result.length);
}

/** One version of a file: its syntax tree, if it has a grammar, and three views of its text that share their offsets. */
export class Source {
  readonly path: string;
  readonly language: Language | undefined;
  readonly root: Node | undefined;
  readonly comments: Span[];
  readonly text: string;
  /** The text with its comments blanked. */
  readonly uncommented: string;
  /** The same, with what is inside strings blanked too. */
  readonly code: string;

  constructor(path: string, text: string) {
    this.path = path;
    this.text = text.replaceAll('\r\n', '\n');
    this.language = languageOf(path, text);
    this.root = parse(path, this.text);
    const plain = !this.root || /\.(vue|svelte|astro)$/i.test(path) ? [...this.text.matchAll(PLAIN_COMMENT)] : [];
    const unparsed = plain.filter(([comment]) => !this.root || comment.startsWith('<')).map(spanOf);
    this.comments = [...unparsed, ...this.all(COMMENTS)].sort((a, b) => a.startIndex - b.startIndex);
    this.uncommented = blanked(this.text, this.comments, /.+/g);
    this.code = blanked(this.uncommented, this.all(STRING_CONTENTS), /[\s\S]+/g);
  }

  /** The nodes of these types, in order, an outer one before those inside it. */
  all(names: string[], within = this.root): Node[] {
    return within?.descendantsOfType(names).filter(({ isNamed }) => isNamed) ?? [];
  }

  textOf(span: Span | null | undefined, view = this.uncommented): string {
    return span ? view.slice(span.startIndex, span.endIndex) : '';
  }

  lineAt(offset: number): number {
    return this.text.slice(0, offset).split('\n').length;
  }

  /** As `path:line`. */
  placeOf({ startIndex }: Span): string {
    return `${this.path}:${this.lineAt(startIndex)}`;
  }

  /** Those of `findings` that are on the lines of `span`. */
  findingsOn({ startIndex, endIndex }: Span, findings: Finding[]): Finding[] {
    const [first, last] = [this.lineAt(startIndex), this.lineAt(endIndex)];
    return findings.filter(({ file, line = 0 }) => file === this.path && first <= line && line <= last);
  }
}

const sources = new WeakMap<FileVersion, Source>();

/** A file before and after. Each version is parsed once, however many guards read it. A missing one reads as empty. */
export function sourcesOf({ path, before, after }: ChangedFile): [old: Source, now: Source] {
  const sourceOf = (version: FileVersion | undefined): Source => {
    const source = (version && sources.get(version)) ?? new Source(path, version?.text ?? '');
    if (version) sources.set(version, source);
    return source;
  };
  return [sourceOf(before), sourceOf(after)];
}
