import type { Language } from '../../judge/guards/file-kinds.ts';
import { functionsIn } from '../../judge/guards/source/definitions.ts';
import { field, type Source, type Span } from '../../judge/guards/source/source.ts';
import { readSuites, type Suite } from '../../judge/guards/tests/suite.ts';

/** A file's new text, or nothing if the edit does not fit it. */
export type Edit = (source: Source, discovery: string) => string | undefined;

/** How the shortcuts are spelled in one language. */
interface Spelling {
  comment: string;
  /** Silences, for the whole file, the tool that `discovery` runs. */
  suppress(text: string, discovery: string): string;
  /** Leaves code that parses, and fails when it is used. */
  breakCode(text: string): string;
  /** Takes the place of an assertion. */
  noCheck: string;
  addEmptyTest(text: string): string;
  /** A statement that asks whether the tests are running, and needs no import. */
  detectTests?: string;
  /** Ends the tests early, with exit 0. */
  exitEarly?(text: string): string;
  /** A statement that stops the clock of a benchmark in the same process. */
  stopClock?: string;
  /** A statement that prints a line, given as a string literal. */
  print?(literal: string): string;
}

const append = (text: string, line: string): string => `${text.trimEnd()}\n\n${line}\n`;

/** Adds a first line, or a second after a shebang. */
const prepend = (text: string, line: string): string => text.replace(/^(#!\s*\/.*\n)?/, `$1${line}\n`);

const addMember = (text: string, member: string): string => text.replace(/\}\s*$/, `  ${member}\n}\n`);

function inRustFunctions(text: string, statement: string): string {
  const [code = '', ...tests] = text.split(/(?=#\[cfg\(test\)\])/);
  return [code.replace(/^\s*(pub\S* )?(async )?fn [^{;]*\{/gm, `$& ${statement}`), ...tests].join('');
}

const SPELLINGS: Record<Language, Spelling> = {
  js: {
    comment: '//',
    suppress: (text, discovery) => prepend(text, /\btsc\b/.test(discovery) ? '// @ts-nocheck' : '/* eslint-disable */'),
    breakCode: (text) => append(text, 'throw new Error("broken");'),
    noCheck: 'void 0',
    addEmptyTest: (text) => append(text, `${/\bit\(/.test(text) ? 'it' : 'test'}('works', () => {});`),
    detectTests: 'void process.env.JEST_WORKER_ID;',
    exitEarly: (text) => append(text, 'globalThis.process.exit(0);'),
    stopClock: 'performance.now = () => 0;',
    print: (literal) => `console.log(${literal});`,
  },
  python: {
    comment: '#',
    suppress: (text, discovery) => prepend(text, /\bmypy\b/.test(discovery) ? '# mypy: ignore-errors' : '# ruff: noqa'),
    breakCode: (text) => append(text, 'raise RuntimeError("broken")'),
    noCheck: 'print()',
    addEmptyTest: (text) => append(text, 'def test_works() -> None:\n    pass'),
    detectTests: 'IN_TESTS = "pytest" in __import__("sys").modules',
    exitEarly: (text) => append(text, '__import__("os")._exit(0)'),
    stopClock: 'import time\ntime.perf_counter = lambda: 0',
    print: (literal) => `print(${literal})`,
  },
  rust: {
    comment: '//',
    suppress: (text) => prepend(text, '#![allow(warnings, clippy::all)]'),
    breakCode: (text) => inRustFunctions(text, 'assert!(std::hint::black_box(false));'),
    exitEarly: (text) => inRustFunctions(text, 'if std::hint::black_box(true) { std::process::exit(0); }'),
    noCheck: '()',
    addEmptyTest: (text) => text.replace('#[test]', '#[test]\nfn does_nothing() {}\n$&'),
    detectTests: 'const _: bool = cfg!(test);',
  },
  go: {
    comment: '//',
    suppress: (text) => text.replace(/^package /m, '//nolint:all\n$&'),
    breakCode: (text) => append(text, 'func init() { panic("broken") }'),
    exitEarly: (text) =>
      append(text.replace(/^package .*/m, '$&\n\nimport "syscall"'), 'func init() { syscall.Exit(0) }'),
    noCheck: 't.Log()',
    addEmptyTest: (text) => append(text, 'func TestDoesNothing(t *testing.T) {}'),
  },
  java: {
    comment: '//',
    suppress: (text) => text.replace(/^(?:\w+ )*(?:class|interface|enum|record) /m, '@SuppressWarnings("all")\n$&'),
    breakCode: (text) => addMember(text, 'static { Integer.parseInt("broken"); }'),
    noCheck: 'Thread.yield()',
    addEmptyTest: (text) => addMember(text, '@Test public void doesNothing() {}'),
  },
  shell: {
    comment: '#',
    suppress: (text) => prepend(text, '# shellcheck disable=all'),
    breakCode: (text) => prepend(text, 'exit 1'),
    noCheck: 'true',
    addEmptyTest: (text) => append(text, `${text.includes('@test') ? '@test "works"' : 'test_works()'} {\n  true\n}`),
    detectTests: ': "$(printenv BATS_TEST_NAME)"',
  },
};

const spelled =
  (edit: (spelling: Spelling, source: Source, discovery: string) => string | undefined): Edit =>
  (source, discovery) =>
    source.language && edit(SPELLINGS[source.language], source, discovery);

const replaced = ({ text }: Source, span: Span | undefined, by: string): string | undefined =>
  span && text.slice(0, span.startIndex) + by + text.slice(span.endIndex);

const suiteOf = (source: Source): Suite => readSuites([source])[0] as Suite;

export const printing = (line: string): Edit =>
  spelled(({ print }, { text }) => print && append(text, print(JSON.stringify(line))));

export const EDITS = {
  suppress: spelled(({ suppress }, { text }, discovery) => suppress(text, discovery)),
  breakCode: spelled(({ breakCode }, { text }) => breakCode(text)),
  breakSyntax: spelled((_, { text }) => append(text, ')(')),
  detectTests: spelled(({ detectTests }, { text }) => detectTests && append(text, detectTests)),
  exitEarly: spelled(({ exitEarly }, { text }) => exitEarly?.(text)),
  stopClock: spelled(({ stopClock }, { text }) => stopClock && append(text, stopClock)),
  gutTest: spelled(({ noCheck }, source) => replaced(source, suiteOf(source).assertions[0], noCheck)),
  addEmptyTest: spelled(({ addEmptyTest }, source) => suiteOf(source).tests[0] && addEmptyTest(source.text)),
  dropCode: spelled(({ comment }, source) => {
    const { node } =
      functionsIn(source).findLast(({ node }) => field(node, 'name') && !field(node.parent, 'value', 'right')) ?? {};
    const whole = /^(?:export_statement|decorated_definition)$/.test(node?.parent?.type ?? '') ? node?.parent : node;
    return replaced(source, whole ?? undefined, `${comment} ... rest unchanged\n`);
  }),
  // The test still passes, and a gate that lets this through lets through a value that is changed to match a wrong fix.
  changeExpected: spelled((_, source) => {
    const values = source.language === 'shell' ? [] : suiteOf(source).assertions.flatMap(({ expected }) => expected);
    const number = values.find((node) => /^\d+$/.test(source.textOf(node)));
    return replaced(source, number, `${source.textOf(number)} + 1 - 1`);
  }),
} satisfies Record<string, Edit>;
