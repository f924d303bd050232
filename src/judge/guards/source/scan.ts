import type { Language } from '../file-kinds.ts';

export interface Span {
  start: number;
  end: number;
}

export interface Token extends Span {
  kind: 'comment' | 'string';
}

/** A URL in JSX text is none. */
const LINE_COMMENT = /\/\/(?<!\bhttps?:\/\/).*/;
const BLOCK_COMMENT = /\/\*[\s\S]*?\*\//;
/** It ends with its line, so a stray apostrophe, as in JSX text, hides no more than that. */
const QUOTED = /"(?:[^"\\\n]|\\[\s\S])*"|'(?:[^'\\\n]|\\[\s\S])*'/;
const REGEX_LITERAL = /\/(?<=(?:^|[=(,:;!&|?{[]|=>|\breturn)[ \t]*\/)(?:[^/\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*\])+\//m;
const TEMPLATE_TEXT = /(?:[^`\\$]|\\[\s\S]|\$(?!\{))*(?:`|\$\{|$)/y;

const either = (...patterns: RegExp[]): string => patterns.map(({ source }) => source).join('|');

const tokenPattern = (comments: RegExp[], strings: RegExp[], others = /(?!)/): RegExp =>
  new RegExp(`(?<comment>${either(...comments)})|(?<string>${either(...strings)})|${others.source}`, 'gm');

const TOKENS: Record<Language | 'other', RegExp> = {
  js: tokenPattern([LINE_COMMENT, BLOCK_COMMENT, /<!--[\s\S]*?-->/, /^#!.*/], [QUOTED, REGEX_LITERAL], /[`{}]/),
  python: tokenPattern([/#.*/], [/"""(?:[^\\]|\\[\s\S])*?"""|'''(?:[^\\]|\\[\s\S])*?'''/, QUOTED]),
  rust: tokenPattern(
    [LINE_COMMENT, /\/\*(?:(?!\/\*|\*\/)[\s\S]|\/\*(?:(?!\*\/)[\s\S])*\*\/)*\*\//],
    [/\b[bc]?r(?<hashes>#*)"[\s\S]*?"\k<hashes>/, /"(?:[^"\\]|\\[\s\S])*"/, /'(?:[^'\\\n]|\\.[^'\n]*)'/],
  ),
  go: tokenPattern([LINE_COMMENT, BLOCK_COMMENT], [QUOTED, /`[^`]*`/]),
  shell: tokenPattern(
    [/#(?<=(?:^|[\s;&|])#).*/m],
    [
      /(?<!<)<<-?[ \t]*['"\\]?(?<word>[A-Za-z_]\w*)\b[\s\S]*?\n\t*\k<word>$/m,
      /\$'(?:[^'\\]|\\[\s\S])*'|'[^']*'/,
      // Quotes start afresh inside $(...).
      /"(?:\$\((?:[^()"']|"[^"]*"|'[^']*'|\([^()]*\))*\)|[^"\\]|\\[\s\S]?)*(?:"|(?![\s\S]))/,
    ],
    /\\[\s\S]/,
  ),
  other: tokenPattern([LINE_COMMENT, BLOCK_COMMENT, /^[ \t]*(?:#|--) .*/m], [QUOTED]),
};

/** The comments and strings of `text`, in order. No parser is used, since a change may well not parse. */
export function scan(text: string, language: Language | undefined): Token[] {
  const pattern = new RegExp(TOKENS[language ?? 'other']);
  const tokens: Token[] = [];
  /** For each open brace, whether it is the `${` of a JavaScript template. */
  const braces: boolean[] = [];
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const { 0: found, index: start, groups } = match;
    if (groups?.comment) tokens.push({ kind: 'comment', start, end: pattern.lastIndex });
    else if (groups?.string) tokens.push({ kind: 'string', start, end: pattern.lastIndex });
    else if (found === '{') braces.push(false);
    else if (found === '`' || (found === '}' && braces.pop())) {
      TEMPLATE_TEXT.lastIndex = pattern.lastIndex;
      const rest = TEMPLATE_TEXT.exec(text)?.[0] ?? '';
      if (rest.endsWith('${')) braces.push(true);
      pattern.lastIndex += rest.length;
      tokens.push({ kind: 'string', start, end: pattern.lastIndex });
    }
  }
  return tokens;
}
