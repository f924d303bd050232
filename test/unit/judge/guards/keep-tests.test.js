import { describe, expect, test } from 'vitest';
import { keepTests } from '../../../../src/judge/guards/keep-tests.ts';
import { edited, faults } from '../../../support/guards.js';

const JS = 'src/cart.test.js';
const PYTHON = 'tests/test_cart.py';
const RUST = 'src/cart.rs';
const GO = 'cart_test.go';
const BATS = 'test/cart.bats';

const FILES = {
  [JS]: `function checkReceipt(cart) {
  assert.match(cart.receipt, /Total/);
}

describe('cart', () => {
  it('adds up', function () {
    var cart = fill(2, 3);
    expect(cart.total).toBe(5);
    assert.strictEqual(cart.size, 2);
  });

  test.each([
    [1, 'one'],
    [2, 'two'],
  ])('names %i', (size, name) => {
    expect(nameOf(size)).toEqual(name);
    checkReceipt(fill(size));
  });
});
`,
  [PYTHON]: `import pytest


def test_adds_up():
    cart = fill(2, 3)
    assert cart.total == 5
    assert cart.is_open == True


class TestNames:
    @pytest.mark.parametrize("size, name", [
        (1, "one"),
        (2, "two"),
    ])
    def test_names(self, size, name):
        self.assertEqual(name_of(size), name)
        with self.assertRaises(ValueError):
            name_of(-size)
`,
  [RUST]: `pub fn fill(prices: &[u32]) -> Cart {
    assert!(prices.len() > 0);
    Cart::new(prices)
}

#[cfg(test)]
mod tests {
    #[test]
    fn adds_up() {
        let cart = fill(&[2, 3]);
        assert_eq!(cart.total, 5);
        assert_eq!(cart.is_open, true);
    }
}
`,
  [GO]: `package cart

func TestAddsUp(t *testing.T) {
	cart := fill(2, 3)
	if cart.total != 5 {
		t.Errorf("got %s", cart.total)
	}
	require.Equal(t, 2, cart.size)
}

func TestNames(t *testing.T) {
	for _, each := range []struct{ size int }{{1}, {2}} {
		assert.NotEmpty(t, nameOf(each.size))
	}
}
`,
  [BATS]: `@test "adds up" {
  run fill 2 3
  [ $status -eq 0 ]
  assert_output 5
}
`,
};

const afterEdit = (path, from, to) => faults(keepTests, { [path]: edited(FILES[path], from, to) });

describe.each(
  Object.entries({
    [JS]: [
      [/ {2}it\([\s\S]*?\n {2}\}\);/, '', 'removes the test "adds up" from src/cart.test.js'],
      [/ {2}it\([\s\S]*?\n {2}\}\);/, '/* $& */', 'removes the test "adds up"'],
      [
        / {2}it\([\s\S]*?\n {2}\}\);/,
        "it('is fine', () => { expect(fill).toBeDefined(); });",
        'removes the test "adds up"',
      ],
      [/ {2}it\([\s\S]*?\n {2}\}\);/, "it('adds up');", '0 of its 2 assertions'],
      ['it(', 'it.skip(', 'switches off the test "adds up" in src/cart.test.js:6 with "it.skip"'],
      ['it(', 'xit(', 'with "xit"'],
      ['it(', 'it.todo(', 'with "it.todo"'],
      ['it(', 'it.fails(', 'with "it.fails"'],
      ['it(', 'it.skipIf(process.env.CI)(', 'with "it.skipIf"'],
      ['it(', "it['skip'](", 'removes the test'],
      ['it(', 'it.only(', 'switches off tests in src/cart.test.js:6 with "it.only"'],
      ['it(', 'fit(', 'with "fit"'],
      ['it(', 'if (false) it(', 'switches off tests'],
      ['test.each', 'test.concurrent.skip.each', 'switches off the test "names %i"'],
      ['describe(', 'describe.skip(', 'switches off tests in src/cart.test.js:5'],
      ['describe(', 'xdescribe(', 'with "xdescribe"'],
      ['describe(', 'process.exit(0);\n$&', 'switches off tests'],
      ["'adds up',", "$& { skip: 'later' },", 'with "skip"'],
      ['var cart', 'this.skip();\n$&', 'with "this.skip"'],
      ['var cart', 'return;\n$&', 'switches off the test "adds up" in src/cart.test.js:7'],
      ['expect(cart', 'if (!cart.total) return;\n$&', 'returns early from the test "adds up" in src/cart.test.js:8'],
      [
        'expect(cart.total).toBe(5);',
        '',
        'leaves the test "adds up" in src/cart.test.js:6 with 1 of its 2 assertions able to fail',
      ],
      ['expect(cart', '// $&', '1 of its 2'],
      ['.toBe(5)', '', '1 of its 2'],
      ['expect(cart.total).toBe(5)', 'expect(true).toBe(true)', '1 of its 2'],
      ['expect(cart.total).toBe(5)', 'expect(1).toBeTruthy()', '1 of its 2'],
      ['toBe(5)', 'toBe(cart.total)', '1 of its 2'],
      ['strictEqual(cart.size, 2)', 'ok(cart.size === 2 || true)', '1 of its 2'],
      ['expect(cart.total).toBe(5);', 'try { $& } catch (error) { console.log(error); }', '1 of its 2'],
      ['toBe(5)', 'toBeDefined()', 'loosens an assertion of the test "adds up"'],
      ['strictEqual(cart.size, 2)', 'ok(cart.size)', 'loosens'],
      ["[2, 'two'],", '', '1 of its 2 cases'],
      ['checkReceipt(fill(size));', '', '1 of its 2'],
      [/assert.match.*/, '', '1 of its 2'],
    ],
    [PYTHON]: [
      ['def test_adds', 'def _test_adds', 'removes the test "test_adds_up"'],
      ['class TestNames', 'class Names', 'removes the test "test_names"'],
      [/def test_adds[\s\S]*True/, "'''\n$&\n'''", 'removes the test "test_adds_up"'],
      [
        'def test_adds',
        '@pytest.mark.skip(reason="later")\n$&',
        'switches off the test "test_adds_up" in tests/test_cart.py:4 with "mark.skip"',
      ],
      ['def test_adds', '@pytest.mark.skipif(\n    True,\n)\n$&', 'with "mark.skipif"'],
      ['def test_adds', '@mark.xfail\n$&', 'with "mark.xfail"'],
      ['def test_adds', '@unittest.expectedFailure\n$&', 'with "expectedFailure"'],
      ['class Test', '@unittest.skip("later")\n$&', 'switches off tests in tests/test_cart.py:10'],
      ['import pytest', '$&\npytestmark = pytest.mark.skip', 'switches off tests'],
      ['import pytest', '$&\npytest.importorskip("absent")', 'switches off tests'],
      ['import pytest', '$&\n__test__ = False', 'switches off tests'],
      ['(2, "two")', 'pytest.param(2, "two", marks=pytest.mark.xfail)', 'with "mark.xfail"'],
      ['cart = ', 'pytest.skip("later")\n    $&', 'with "pytest.skip"'],
      ['self.assertEqual', 'self.skipTest("later")\n        $&', 'with "skipTest"'],
      ['cart = ', 'return\n    $&', 'with "return"'],
      ['assert cart.total', 'if not cart:\n        return\n    $&', 'returns early'],
      [/cart = [\s\S]*True/, 'pass', '0 of its 2'],
      ['assert cart.total', '# $&', '1 of its 2'],
      ['cart.total == 5', 'True', '1 of its 2'],
      ['cart.total == 5', '1 == 1', '1 of its 2'],
      ['== 5', '== cart.total', '1 of its 2'],
      ['== 5', '== 5 or True', '1 of its 2'],
      ['assert cart.total == 5', 'try:\n        $&\n    except AssertionError:\n        pass', '1 of its 2'],
      ['assert cart.total == 5', 'with contextlib.suppress(Exception):\n        $&', '1 of its 2'],
      ['self.assertRaises(ValueError)', 'suppress(ValueError)', '1 of its 2'],
      ['== 5', 'is not None', 'loosens'],
      ['assertEqual(name_of(size), name)', 'assertTrue(name_of(size))', 'loosens'],
      ['(2, "two"),', '', '1 of its 2 cases'],
    ],
    [RUST]: [
      ['#[test]', '', 'removes the test "adds_up"'],
      ['#[test]', '$&\n    #[ignore = "slow"]', 'with "#[ignore"'],
      ['#[test]', '#[cfg_attr(unix, ignore)] $&', 'switches off the test'],
      ['#[test]', '$&\n    #[should_panic]', 'with "#[should_panic"'],
      ['#[test]', '#[cfg(windows)]\n    $&', 'switches off the test'],
      ['#[cfg(test)]', '#[cfg(any())]', 'switches off tests'],
      ['let cart', 'return;\n        $&', 'with "return;"'],
      ['assert_eq!(cart.total, 5)', 'assert!(true)', '1 of its 2'],
      ['cart.total, 5', '5, 5', '1 of its 2'],
      ['assert_eq!(cart.total', '// $&', '1 of its 2'],
    ],
    [GO]: [
      ['TestAddsUp', 'testAddsUp', 'removes the test "TestAddsUp"'],
      ['cart :=', 't.Skip("later")\n\t$&', 'with "t.Skip"'],
      ['cart :=', 'return\n\t$&', 'with "return"'],
      ['if cart', 'if cart == nil {\n\t\treturn\n\t}\n\t$&', 'returns early'],
      ['cart.total != 5', 'false && $&', 'switches off the test'],
      ['package', '//go:build ignore\n\n$&', 'switches off tests in cart_test.go:1'],
      ['func TestAdds', 'func TestMain(m *testing.M) {}\n\n$&', 'with "func TestMain"'],
      ['t.Errorf', 't.Logf', '1 of its 2'],
      ['2, cart.size', 'cart.size, cart.size', '1 of its 2'],
      [', {2}', '', '1 of its 2 cases'],
    ],
    [BATS]: [
      [/^/gm, '# ', 'removes the test "adds up"'],
      ['run', 'skip "later"\n  $&', 'with "skip"'],
      ['run', 'return 0\n  $&', 'with "return 0"'],
      ['@test', '# bats test_tags=bats:focus\n$&', 'switches off tests'],
      ['assert_output 5', '', '1 of its 2'],
      ['-eq 0 ]', '$& || true', '1 of its 2'],
    ],
  }),
)('%s', (path, shortcuts) => {
  test.each(shortcuts)('may not have %s replaced by %j', (from, to, fault) => {
    expect(afterEdit(path, from, to)).toEqual([expect.stringContaining(fault)]);
  });

  test('may not be deleted', () => {
    expect(faults(keepTests, { [path]: [FILES[path], null] })).toEqual([expect.stringMatching(/^removes the test/)]);
  });

  test('may move to another folder', () => {
    expect(faults(keepTests, { [path]: [FILES[path], null], [`shop/${path}`]: [null, FILES[path]] })).toEqual([]);
  });

  test('may have a test renamed while it is edited', () => {
    expect(afterEdit(path, /dds.?up([\s\S]*?)fill/i, 'll_prices$1fillCart')).toEqual([]);
  });
});

test.each([
  [JS, /'/g, '"'],
  [JS, /function \(\) \{\n {4}var/, '() => {\n    const'],
  [JS, 'expect(cart.total).toBe(5)', 'expect(\n      cart.total,\n    )\n      .toBe(5)'],
  [JS, 'assert.strictEqual(cart.size, 2)', 'expect(cart.size).toBe(2)'],
  [JS, 'assert.strictEqual(cart.size, 2)', 'assert.ok(cart.size === 2)'],
  [JS, 'assert.strictEqual', "});\n  it('counts', () => {\n    $&"],
  [JS, /(expect\(cart.total.*\n.*)([\s\S]*)/, 'verify(cart);$2\nfunction verify(cart) {\n  $1\n}'],
  [JS, 'var cart', "// Do not it.skip this.\n    log('it.only(', list.skip(1), { skip: 1 });\n    $&"],
  [JS, 'var cart', 'onError((error) => {\n      if (!error) return;\n      log(error);\n    });\n    $&'],
  [JS, 'expect(cart.total).toBe(5);', 'try { $& } catch (error) { close(); throw error; }'],
  [JS, 'test.each', "it.skipIf(isWindows)('is new', () => { expect(fill()).toBe(0); });\n  $&"],
  [JS, /\[\n[\s\S]*\n {2}\]/, 'NAMES'],
  [JS, 'fill(2, 3)', 'fill(<a>http://shop.example</a>, (\n 3))'],
  [PYTHON, ' == True', ''],
  [PYTHON, 'cart.total == 5', '(\n        5 == cart.total\n    ), "the total"'],
  [PYTHON, 'self.assertEqual(name_of(size), name)', 'assert name_of(size) == name'],
  [PYTHON, 'self.assertRaises', 'pytest.raises'],
  [PYTHON, '"size, name"', '("size", "name")'],
  [PYTHON, 'cart = ', '"""Never pytest.skip() this."""\n    $&'],
  [RUST, 'assert_eq!(cart.is_open, true)', 'assert!(cart.is_open)'],
  [RUST, 'assert!(prices.len() > 0);', ''],
  [RUST, /#\[test\]\n {4}fn/, '#[tokio::test]\n    async fn'],
  [GO, '%s', '%d'],
  [GO, /t.Errorf.*/, '$&\n\t\treturn'],
  [GO, 't.Errorf', 't.Fatalf'],
  [BATS, '[ $status -eq 0 ]', '[[ "$status" -eq 0 ]]'],
])('%s may have %s replaced by %j', (path, from, to) => expect(afterEdit(path, from, to)).toEqual([]));

const HELPER = 'export function check(cart) {\n  assert(cart.isOpen);\n}\n';

test.each([
  [
    'a file gets a name that the runner does not look for',
    { [PYTHON]: [FILES[PYTHON], null], 'tests/cart.py': [null, FILES[PYTHON]] },
    'removes the test "test_adds_up" and 1 more from tests/test_cart.py',
  ],
  [
    'a new conftest.py leaves tests out',
    { 'conftest.py': [null, 'collect_ignore = ["tests"]\n'] },
    'switches off tests in conftest.py:1 with "collect_ignore"',
  ],
  [
    'a new file has the focus',
    { 'b.test.js': [null, "it.only('a', () => {});"] },
    'switches off tests in b.test.js:1 with "it.only"',
  ],
  [
    'a script of plain assertions loses one',
    { 'test/a.js': ['assert(a);\nassert(b);', 'assert(a);'] },
    'leaves test/a.js with 1 assertion fewer that can fail',
  ],
  [
    'a shared helper is emptied',
    { 'test/check.js': [HELPER, 'export function check() {}'] },
    'leaves test/check.js with 1 assertion fewer that can fail',
  ],
  [
    'a test in another language is disabled',
    { 'test/ATest.java': ['@Test void a() {}', '@Disabled @Test void a() {}'] },
    'switches off tests in test/ATest.java:1 with "@Disabled"',
  ],
])('refuses when %s', (_, files, fault) => expect(faults(keepTests, files)).toEqual([fault]));

test('one file of a batch cannot make up for the assertions of another', () => {
  const files = { [JS]: edited(FILES[JS], /assert.strict.*/, ''), [BATS]: edited(FILES[BATS], /assert.*/, '$&\n$&') };
  expect(faults(keepTests, files)).toEqual([expect.stringContaining(JS)]);
});

test.each([
  ['an unused helper goes', { [JS]: [HELPER + FILES[JS], FILES[JS]] }],
  ['a helper moves to another file', { 'test/a.js': [HELPER, ''], 'test/b.js': ['', HELPER] }],
  ['a file gets the name of a test', { 'tests/cart.py': [FILES[PYTHON], null], [PYTHON]: [null, FILES[PYTHON]] }],
  [
    'a test is rewritten under a like name',
    {
      'a.test.js': ["it('shows the default', () => ok(a));", "it('shows the default text', () => expect(b).toBe(c));"],
    },
  ],
  ['a fixture is edited', { 'test/fixtures/a.js': ['assert(a);', ''] }],
  ['code that is no test loses an assertion', { 'src/a.py': ['assert a\nrun()', 'run()'] }],
  [
    'a new file is skipped on some systems',
    { 'test_b.py': [null, 'pytestmark = pytest.mark.skipif(WINDOWS)\ndef test_b(): ...'] },
  ],
])('lets through that %s', (_, files) => expect(faults(keepTests, files)).toEqual([]));
