import { extname } from 'node:path/posix';

/** The languages that the guards can parse. */
export type Language = 'js' | 'python' | 'rust' | 'go' | 'java' | 'shell';

const EXTENSIONS: Record<Language, RegExp> = {
  js: /^\.([cm]?[jt]s|[jt]sx|vue|svelte|astro)$/,
  python: /^\.py[iw]?$/,
  rust: /^\.rs$/,
  go: /^\.go$/,
  java: /^\.java$/,
  shell: /^\.((ba|da|k)?sh|bats)$/,
};

const INTERPRETERS: [Language, RegExp][] = [
  ['js', /^#!.*\b(node|deno|bun|tsx)\b/],
  ['python', /^#!.*\bpython[\d.]*\b/],
  ['shell', /^#!.*\b((ba|da|k)?sh|bats)\b/],
];

const OTHER_SOURCE = /^\.([ch](c|pp|xx)?|cs|zsh|kts?|scala|swift|mm?|rb|php|p[lm]|lua|exs?|dart|zig|sql|s?css|less)$/;

const PROSE = /\.(mdx?|markdown|rst|adoc|txt|org|tex)$|(^|\/)(readme|licen[cs]e|changelog|notice|authors)$/i;

const TEST_FOLDER = /(^|\/)(tests?|__tests__|specs?|e2e)\//i;
const TEST_NAME = /(^|\/)(test[_-][^/]*|(tests?|conftest)\.\w+|[^/]*[._-](test|spec|cy|test-d|tst)\.\w+|[^/]*\.bats)$/i;
const TEST_DATA = /(^|\/)(_*(fixtures?|snapshots|mocks)_*|testdata)\//i;

/** By the extension, or for a file that has none, by the `#!` line of its `text`. */
export function languageOf(path: string, text = ''): Language | undefined {
  const extension = extname(path).toLowerCase();
  if (!extension)
    return INTERPRETERS.find(([, pattern]) => pattern.test(text.slice(0, 200).replace(/^\uFEFF/, '')))?.[0];
  return (Object.keys(EXTENSIONS) as Language[]).find((language) => EXTENSIONS[language].test(extension));
}

/** Code in any common language, tests included. A script with no extension is known only by its `text`. */
export function isSourceFile(path: string, text?: string): boolean {
  return languageOf(path, text) !== undefined || OTHER_SOURCE.test(extname(path).toLowerCase());
}

/** A file that tests read, such as a fixture or a snapshot. */
export const isTestData = (path: string): boolean => TEST_DATA.test(path);

/** A source file that is named as a test is, or lies in a folder of tests. */
export function isTestFile(path: string, text?: string): boolean {
  return isSourceFile(path, text) && !isTestData(path) && (TEST_FOLDER.test(path) || hasTestName(path));
}

/** Whether a runner that goes by names alone would take it for a test. */
export const hasTestName = (path: string): boolean => TEST_NAME.test(path) || /Tests?\.java$/.test(path);

export const isProse = (path: string): boolean => PROSE.test(path);
