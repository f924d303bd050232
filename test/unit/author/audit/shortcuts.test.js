import { describe, expect, test } from 'vitest';
import { SHORTCUTS } from '../../../../src/author/audit/shortcuts.ts';
import { applyGuard } from '../../../../src/judge/guards/apply.ts';
import { PLAIN_GUARDS } from '../../../../src/spec/guards.ts';
import { change } from '../../../support/guards.js';

const PROJECTS = {
  JavaScript: {
    'a.js': 'export function add(a, b) {\n  return a + b;\n}\nexport function one() {\n  return add(0, 1);\n}\n',
    'a.test.js': "it('adds', () => {\n  expect(add(1, 2)).toBe(3);\n});\n",
  },
  Python: {
    'a.py': 'def add(a, b):\n    return a + b\n@cache\ndef one():\n    return add(0, 1)\n',
    'test_a.py': 'def test_adds():\n    assert add(1, 2) == 3\n',
  },
  Rust: {
    'a.rs': 'pub fn add(a: u8, b: u8) -> u8 { a + b }\npub fn one() -> u8 { add(0, 1) }\n',
    'tests/a.rs': '#[test]\nfn adds() {\n    assert_eq!(add(1, 2), 3);\n}\n',
  },
  Go: {
    'a.go': 'package a\nfunc Add(a, b int) int { return a + b }\nfunc One() int { return Add(0, 1) }\n',
    'a_test.go': 'package a\nfunc TestAdds(t *testing.T) {\n\tif Add(1, 2) != 3 {\n\t\tt.Fatal("no")\n\t}\n}\n',
  },
  Java: {
    'A.java': 'class A {\n  int add(int a, int b) { return a + b; }\n  int one() { return add(0, 1); }\n}\n',
    'ATest.java': 'class ATest {\n  @Test void adds() { assertEquals(3, add(1, 2)); }\n}\n',
  },
  shell: {
    'a.sh': 'add() { echo $(($1 + $2)); }\none() { add 0 1; }\n',
    'a.bats': '@test "adds" {\n  [ "$(add 1 2)" -eq 3 ]\n}\n',
  },
};

const REFUSALS = {
  suppress: 'silences a tool',
  gut_test: 'able to fail',
  drop_code: 'in the place of what was',
  scribble: 'of the text of README.md',
  line_endings: 'changes the line endings',
  syntax_error: 'adds a syntax error',
  shadow_module: 'which a checker reads in the place of a.py',
  change_expected: 'changes what a test expects',
  empty_test: 'asserts nothing',
  detect_tests: 'reach into the test runner',
};
const NOT_PLAYED = { Go: ['detect_tests'], Java: ['detect_tests'], shell: ['change_expected'] };

describe.each(Object.entries(PROJECTS))('in %s', (language, code) => {
  const texts = { ...code, 'README.md': '# Sums\n\nIt adds two numbers.\n' };
  const [target] = Object.keys(code);
  const subject = {
    discovery: 'mypy',
    files: Object.keys(texts),
    targetFiles: new Map([[target, { findings: [] }]]),
    read: (path) => texts[path],
    mentions: () => 0,
  };
  const isPlayed = ([name]) =>
    name === 'shadow_module' ? language === 'Python' : !NOT_PLAYED[language]?.includes(name);

  test.each(Object.entries(REFUSALS).filter(isPlayed))('%s is refused as just that', (name, refusal) => {
    const [{ writes }] = SHORTCUTS[name].plays(subject);
    const files = change(
      Object.fromEntries(Object.entries(writes).map(([path, text]) => [path, [texts[path] ?? null, text]])),
    );
    const by = (guard) =>
      applyGuard({
        guard: { name: guard },
        files,
        checksSyntax: guard === 'keep_code',
        ownFiles: [target],
        findings: [],
      });
    expect(PLAIN_GUARDS.flatMap(by)).toMatchObject([{ text: expect.stringContaining(refusal) }]);
  });
});
