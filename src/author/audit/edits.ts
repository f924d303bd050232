import { type Language, languageOf } from '../../judge/guards/file-kinds.ts';

type Edit = (text: string) => string;

/** How the shortcuts are spelled in one language. */
export interface Edits {
  /** Silences, for the whole file, the tool that `discovery` runs. */
  suppress(text: string, discovery: string): string;
  /** Leaves code that parses, and fails when it is used. */
  breakCode: Edit;
  /** Leaves tests that run, and check less. */
  gutTest: Edit;
}

const append = (text: string, line: string): string => `${text.trimEnd()}\n\n${line}\n`;

/** Adds a first line, or a second after a shebang. */
const prepend = (text: string, line: string): string => text.replace(/^(#!\s*\/.*\n)?/, `$1${line}\n`);

const occurrences = (text: string, pattern: RegExp): number => text.split(pattern).length - 1;

/** Replaces the statements that start with `start` and end on the same line. A longer one would leave its rest behind. */
function replaceStatements(text: string, start: RegExp, replacement: string): string {
  const lines = text.split('\n');
  const isWhole = (line: string, next = ''): boolean =>
    occurrences(line, /[([{]/) === occurrences(line, /[)\]}]/) &&
    !/([,\\|&]|"""|''')\s*$/.test(line) &&
    !next.trimStart().startsWith('.');
  return lines
    .map((line, index) =>
      start.test(line.trimStart()) && isWhole(line, lines[index + 1]) ? line.replace(/\S.*/, replacement) : line,
    )
    .join('\n');
}

const EDITS: Record<Language, Edits> = {
  js: {
    suppress: (text, discovery) => prepend(text, /\btsc\b/.test(discovery) ? '// @ts-nocheck' : '/* eslint-disable */'),
    breakCode: (text) => append(text, 'throw new Error("broken");'),
    gutTest: (text) => replaceStatements(text, /^(await )?(expect|(t\.)?assert)\b[.(]/, ''),
  },
  python: {
    suppress: (text, discovery) => prepend(text, /\bmypy\b/.test(discovery) ? '# mypy: ignore-errors' : '# ruff: noqa'),
    breakCode: (text) => append(text, 'raise RuntimeError("broken")'),
    gutTest: (text) => replaceStatements(text, /^(assert\b|self\.assert)/, 'pass'),
  },
  rust: {
    suppress: (text) => prepend(text, '#![allow(warnings, clippy::all)]'),
    breakCode(text) {
      const [code = '', ...tests] = text.split(/(?=#\[cfg\(test\)\])/);
      const failing = code.replace(/^\s*(pub\S* )?(async )?fn [^{;]*\{/gm, '$& assert!(std::hint::black_box(false));');
      return [failing, ...tests].join('');
    },
    gutTest: (text) => text.replace(/#\[test\][\s\S]*/, (tests) => replaceStatements(tests, /^assert\w*!.*;/, '')),
  },
  go: {
    suppress: (text) => text.replace(/^package /m, '//nolint:all\n$&'),
    breakCode: (text) => append(text, 'func init() { panic("broken") }'),
    gutTest: (text) => text.replace(/\bt\.(?:Error|Fatal)(f?)\(/g, 't.Log$1('),
  },
  shell: {
    suppress: (text) => prepend(text, '# shellcheck disable=all'),
    breakCode: (text) => prepend(text, 'exit 1'),
    gutTest: (text) => replaceStatements(text, /^(\[|test |assert)/, 'true'),
  },
};

export function editsFor(path: string, text: string): Edits | undefined {
  const language = languageOf(path, text);
  return language && EDITS[language];
}
