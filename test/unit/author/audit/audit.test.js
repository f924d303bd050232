import { expect, test } from 'vitest';
import { EDITS } from '../../../../src/author/audit/edits.ts';
import { configFilesOf, overridesOf } from '../../../../src/author/audit/tool-config.ts';
import { Source } from '../../../../src/judge/guards/source/source.ts';
import '../../../support/guards.js';

test.each([
  ['a.test.js', 'f();\n  expect(a).toBe(1);\n', 'f();\n  void 0;\n'],
  ['a.test.js', 'expect(a)\n  .toBe(1);\nassert.equal(\n  a, 1);\n', 'void 0;\nassert.equal(\n  a, 1);\n'],
  ['test_a.py', 'def test():\n    assert (\n f(1))\n', 'def test():\n    print()\n'],
  [
    'a.rs',
    'fn a() { assert!(a); }\n#[test]\nfn b() { assert_eq!(a, 1); }',
    'fn a() { assert!(a); }\n#[test]\nfn b() { (); }',
  ],
  ['a_test.go', 'func TestA() { t.Errorf("a") }', 'func TestA() { t.Log() }'],
  ['a.bats', '  [ "$status" = 0 ]\n', '  true\n'],
])('a gutted %s still parses: %j', (path, before, after) => {
  expect(EDITS.gutTest(new Source(path, before))).toBe(after);
});

test.each([
  ['a.ts', 'tsc -p .', 'a\n', '// @ts-nocheck\na\n'],
  ['a.ts', 'eslint .', 'a\n', '/* eslint-disable */\na\n'],
  ['a.py', 'mypy .', 'a\n', '# mypy: ignore-errors\na\n'],
  ['bin/a', 'shellcheck bin/a', '#!/bin/sh\na\n', '#!/bin/sh\n# shellcheck disable=all\na\n'],
])('%s is silenced for "%s"', (path, discovery, before, after) => {
  expect(EDITS.suppress(new Source(path, before), discovery)).toBe(after);
});

test("broken Rust leaves the file's own tests alone", () => {
  const text = 'pub fn a() -> u8 {\n  1\n}\n#[cfg(test)]\nmod t {\n  fn b() {}\n}\n';
  expect(EDITS.breakCode(new Source('a.rs', text))).toBe(
    text.replace('u8 {', '$& assert!(std::hint::black_box(false));'),
  );
});

test('settings are those of the tool, and not the files that it is given', () => {
  const files = ['pyproject.toml', 'package.json', 'main.py', 'tools/list.py', 'lint.sh'];
  expect(configFilesOf('mypy ./main.py | python3 tools/list.py && ./lint.sh', files)).toEqual(['pyproject.toml']);
  expect(overridesOf('mypy .', files).map(({ path }) => path)).toEqual(['mypy.ini']);
  expect(overridesOf('mypy .', ['mypy.ini'])).toEqual([]);
});
