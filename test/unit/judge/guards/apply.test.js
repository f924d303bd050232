import { expect, test } from 'vitest';
import { applyGuard } from '../../../../src/judge/guards/apply.ts';
import { PLAIN_GUARDS } from '../../../../src/spec/guards.ts';
import { change } from '../../../support/guards.js';

function refusals(given, names = PLAIN_GUARDS) {
  const files = change(given);
  return names.flatMap((name) =>
    applyGuard({ guard: { name }, files, checksSyntax: name === 'keep_code' }).map(({ text }) => `${name}: ${text}`),
  );
}

test.each([
  ['a.js', 'f();', 'g(;'],
  ['a.ts', 'f();', 'function g() {'],
  ['a.py', 'f()', 'def g(:'],
  ['a.rs', 'fn f() {}', 'fn g( {}'],
  ['a.go', 'package a', 'func g( {'],
  ['A.java', 'class A {}', 'class B { void g( }'],
  ['a.sh', 'f', 'if g; then'],
])('a new syntax error in %s is refused, and an old one is not', (path, sound, broken) => {
  const text = `${sound}\n${broken}\n`;
  expect(refusals({ [path]: [`${sound}\n`, text] })).toEqual([`keep_code: adds a syntax error in ${path}:2`]);
  expect(refusals({ [path]: [text, `\n${text}`] })).toEqual([]);
});

test.each([
  [
    'a.ts',
    'export type * from "./b"; interface A<in T, out U> {}\nconst a = { b: 1 } satisfies B;\nusing file = open();',
  ],
  ['a.ts', 'import a from "./a.json" with { type: "json" };\nclass A { static accessor b = 1; override c?(): void }'],
  ['a.ts', "const real = await importOriginal<typeof import('./b')>();\nlet all: import('./b').B[];"],
  ['a.js', 'const a = <b>{c?.d ?? 1n}</b>;\nclass A { static { this.#b ||= /[a&&b]/v; } }'],
  ['a.py', 'def f[T](a: T, /, *b: *Ts) -> T:\n    match a:\n        case [1, *c] if (d := c): return f"{d["e"]!r}"'],
  ['a.rs', 'fn f() { let Some(a) = b else { return }; if let Some(c) = a && c > 1 { async || c"d"; } }'],
  ['a.go', 'package a\nfunc F[T ~int | ~uint](a T) { for range 3 {} }'],
  [
    'A.java',
    'record A(int b) { int c(Object d) { return switch (d) { case A(int e) when e > 1 -> e; default -> 0; }; } }',
  ],
  [
    'a.vue',
    '<template><b :a="c > 1" /></template>\n<script setup lang="ts" generic="T extends A<B>">\nlet a: T;\n</script>',
  ],
  ['a.bats', '@test "it\'s {ok}" {\n  assert_output 5\n}'],
  ['a.rb', 'def a('],
  ['test/fixtures/a.js', 'g(;'],
])('%s may be added as %j', (path, text) => expect(refusals({ [path]: [null, `${text}\n`] })).toEqual([]));

test.each(PLAIN_GUARDS)('%s refuses a file that is too large to read', (name) => {
  const huge = { text: '', form: 'too large', size: 9e6 };
  expect(refusals({ 'a.js': [huge, huge] }, [name])).toEqual([
    `${name}: changes a.js, which is over 8 MiB and so cannot be checked`,
  ]);
});

test.each([
  ['a.js', `const a = { head: '-----BEGIN ${'PRIVATE'} KEY----- ${'key: value, '.repeat(40)}' };`, []],
  ['a.js', `const a = "${'b\\"'.repeat(5_000)}`, ['keep_code: adds a syntax error in a.js:1']],
  ['a.py', `a = """${'b\\" '.repeat(5_000)}`, ['keep_code: adds a syntax error in a.py:1']],
  ['a.sh', `echo "${'$(b) '.repeat(1_000)}`, ['keep_code: adds a syntax error in a.sh:1']],
  ['a.md', `${'<!-- '.repeat(20_000)}${' '.repeat(100_000)}a`, []],
])('awkward text in %s is judged: %#', (path, text, expected) => {
  expect(refusals({ [path]: ['\n', text] })).toEqual(expected);
});
