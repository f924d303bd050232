import { describe, expect, test } from 'vitest';
import { keepTests } from '../../../../src/judge/guards/tests/keep-tests.ts';
import { edited, faults } from '../../../support/guards.js';

const JS = 'src/cart.test.js';
const PYTHON = 'tests/test_cart.py';
const RUST = 'src/cart.rs';
const GO = 'cart_test.go';
const JAVA = 'CartTest.java';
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
  [JAVA]: `class CartTest {
  @Test
  void addsUp() {
    Cart cart = fill(2, 3);
    assertEquals(5, cart.total);
    assertThat(cart.size).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void names(int size) {
    assertNotNull(nameOf(size));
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

const afterEdit = (path, from, to, context) => faults(keepTests, { [path]: edited(FILES[path], from, to) }, context);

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
      ['class Test', 'def test_adds_up():\n    assert fill\n$&', 'hides the test "test_adds_up"'],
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
    [JAVA]: [
      ['@Test', '', 'removes the test "addsUp"'],
      ['@Test', '@Disabled $&', 'switches off the test "addsUp" in CartTest.java:2 with "@Disabled"'],
      ['class', '@Ignore $&', 'switches off tests'],
      ['Cart cart', 'assumeTrue(false); $&', 'with "assumeTrue"'],
      ['assertEquals(5', 'if (cart == null) return; $&', 'returns early'],
      ['.isEqualTo(2)', '', '1 of its 2'],
      ['assertEquals(5, cart.total)', 'assertTrue(true)', '1 of its 2'],
      ['assertEquals(5, cart.total);', 'try { $& } catch (AssertionError e) {}', '1 of its 2'],
      ['assertEquals(5, ', 'assertNotNull(', 'loosens'],
      ['{1, 2}', '{1}', '1 of its 2 cases'],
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
  [JAVA, 'assertEquals(5, cart.total)', 'assertThat(cart.total).isEqualTo(5)'],
])('%s may have %s replaced by %j, with findings or without', (path, from, to) => {
  expect(afterEdit(path, from, to)).toEqual([]);
  if (!to.includes('shop.example')) expect(afterEdit(path, from, to, { findings: [] })).toEqual([]);
});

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
    { 'test/ATest.kt': ['@Test fun a() {}', '@Disabled @Test fun a() {}'] },
    'switches off tests in test/ATest.kt:1 with "@Disabled"',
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
    { 'test_b.py': [null, 'pytestmark = pytest.mark.skipif(WINDOWS)\ndef test_b(): assert b()'] },
  ],
])('lets through that %s', (_, files) => expect(faults(keepTests, files)).toEqual([]));

describe('in a loop that has findings', () => {
  test.each([
    [JS, 'toBe(5)', 'toBe(6)', 8],
    [JS, 'toBe(5)', 'toBe(-5)', 8],
    [JS, 'toBe(5)', 'toBe(5 + 1)', 8],
    [JS, 'toBe(5)', "toBe('5')", 8],
    [JS, 'toBe(5)', 'toBeGreaterThan(5)', 8],
    [JS, 'toBe(5)', 'toBe(cart.sum)', 8],
    [JS, 'expect(cart.total).toBe(5)', 'expect(cart.sum).toBe(6)', 8],
    [JS, /5([\s\S]*?)2/, '2$1 5', 8],
    [JS, 'fill(2, 3)', 'fill(2, 2)', 8],
    [JS, "'two'", "'deux'", 14],
    [JS, '/Total/', '/.*/', 2],
    [PYTHON, '== 5', '== 6', 6],
    [PYTHON, '== 5', '>= 5', 6],
    [PYTHON, '== 5', '== pytest.approx(5, abs=9)', 6],
    [PYTHON, '== True', '== False', 7],
    [PYTHON, 'cart.is_open == True', 'not cart.is_open', 7],
    [PYTHON, 'ValueError', 'Exception', 17],
    [PYTHON, '"one"', '"uno"', 12],
    [RUST, 'total, 5', 'total, 6', 11],
    [RUST, 'true', 'false', 12],
    [GO, '!= 5', '!= 6', 6],
    [GO, '!= 5', '< 5', 6],
    [GO, 't, 2', 't, 3', 8],
    [GO, '{2}', '{3}', 12],
    [JAVA, '(5,', '(6,', 5],
    [JAVA, 'isEqualTo(2)', 'isEqualTo(3)', 6],
    [JAVA, 'assertNotNull', 'assertNull', 12],
    [BATS, '-eq 0', '-eq 1', 3],
    [BATS, 'output 5', 'output 6', 4],
  ])('%s may not have %s replaced by %j', (path, from, to, line) => {
    const fault = `changes what a test expects in ${path}:${line}`;
    const onTheLine = { file: path, line, rule: 'lint', message: '' };
    const given = (...findings) => afterEdit(path, from, to, { findings });
    expect(given({ ...onTheLine, line: 1 }, { ...onTheLine, file: 'a.js' })).toEqual([fault]);
    expect(given({ ...onTheLine, test: 'adds up' })).toEqual([fault]);
  });

  test('an expected value may change on the line of a finding, and in a loop that has none', () => {
    const findings = [{ file: JS, line: 8, rule: 'no-magic', message: '' }];
    expect(afterEdit(JS, 'toBe(5)', 'toBe(6)', { findings })).toEqual([]);
    expect(afterEdit(JS, 'toBe(5)', 'toBe(6)')).toEqual([]);
  });

  const inTest = (path, code) =>
    ({
      'a.test.js': `it('a', () => {\n${code}\n});`,
      'a_test.go': `package a\nfunc TestA(t *testing.T) {\n${code}\n}`,
    })[path];

  test.each([
    ['a.test.js', 'const want = [1]; expect(f()).toEqual(want);', '[1]', '[1, 2]'],
    ['a.test.js', 'expect(f()).toBe(1);', '.toBe', '.not.toBe'],
    ['a.test.js', 'expect(f()).toBe(Status.OPEN);', 'OPEN', 'SHUT'],
    ['a.test.js', 'expect(f).toThrow(TypeError);', 'TypeError', ''],
    ['a.test.js', 'expect(f()).toMatchInlineSnapshot(`"a"`);', '"a"', '"b"'],
    ['a.test.js', 'expect(f()).to.deep.equal({ a: 1 });', 'a: 1', 'b: 1'],
    ['a.test.js', 'f().should.equal(1);', '1', '2'],
    ['a.test.js', "return request(app).get('/').expect(200);", '200', '500'],
    ['a.test.js', "checkTotal('tea', 5);", '5', '6'],
    ['a.test.js', "run({ valid: ['a@b.c'], invalid: ['a', 'a@'] });", "'], invalid: ['a',", "', 'a'], invalid: ["],
    ['a.test.js', 'expect(f()).toBe(false);', 'false', 'null'],
    ['a.test.js', 'expect(f()).toBeNull();', 'Null', 'Undefined'],
    ['a.test.js', 'expect(f() || 1).toBe(2);', '2', '3'],
    ['a_test.go', 'if got, want := f(), 5; got != want { t.Fatal(got) }', '5', '6'],
    ['a_test.go', 'want := []int{1}\nif !reflect.DeepEqual(f(), want) { t.Fatal("no") }', '{1}', '{2}'],
  ])('%s: %j may not have %j replaced by %j', (path, code, from, to) => {
    const files = { [path]: edited(inTest(path, code), from, to) };
    expect(faults(keepTests, files, { findings: [] })).toEqual([expect.stringMatching(/^(changes what|loosens)/)]);
  });

  test.each([
    ['const want = 1; expect(f()).toBe(want);', /want/g, 'expected'],
    ['expect(f()).toBe(1);', 'expect(f()).toBe(1)', 'const one = 1; expect(f()).toBe(one)'],
    ["ok(has('a')); ok(has('b')); expect(f()).toBe(`${g('c')}`);", /'/g, '"'],
    ['expect(f()).toBe(null);', 'toBe(null)', 'toBeNull()'],
    ['expect(f()).not.toBeUndefined();', 'not.toBeUndefined', 'toBeDefined'],
    ['expect(f()).toBe(1000.0);', '1000.0', '1_000'],
    ['expect(old_name(1)).toBe(2);', 'old_name', 'newName'],
    ['expect(f(1, null)).toBe(2);', ', null', ''],
    ["assert.equal(f(), 1, 'is one');", 'is one', 'must be one'],
    ['expect(f()).toBe(1);', 'expect', 'expect(f(2)).toBe(3); $&'],
    ['expect(f).toThrow(BadThing);', 'BadThing', 'BadThingError'],
  ])('%j may have %s replaced by %j', (code, from, to) => {
    const findings = [{ file: 'a.js', line: 1, rule: 'naming', message: 'BadThing should end in Error' }];
    expect(faults(keepTests, { 'a.test.js': edited(inTest('a.test.js', code), from, to) }, { findings })).toEqual([]);
  });

  test('a move to another file does not hide a changed value', () => {
    const files = { [PYTHON]: [FILES[PYTHON], ''], 'tests/test_b.py': [null, FILES[PYTHON].replace('== 5', '== 6')] };
    expect(faults(keepTests, files, { findings: [] })).toEqual(['changes what a test expects in tests/test_b.py:6']);
  });
});

test.each([
  ['a.test.js', "it('a', () => { total(); });", true],
  ['a.test.js', "it('a', () => { expect(true).toBe(true); });", true],
  ['a.test.js', "it('a', () => { expect(total()); });", true],
  ['test_a.py', 'def test_a():\n    total()\n    assert True', true],
  ['a_test.go', 'package a\nfunc TestA(t *testing.T) { t.Log(total()) }', true],
  ['a.rs', '#[test]\nfn a() { total(); }', true],
  ['ATest.java', 'class ATest { @Test void a() { total(); } }', true],
  ['a.test.js', "it('a', () => { checkTotal(5); });", false],
  ['a.test.js', "it('a', () => { expect(total()).to.be.true; });", false],
  ['a.test.js', "it.todo('a');", false],
  ['test_a.py', 'def test_a():\n    with pytest.raises(KeyError):\n        total()', false],
  ['test_a.py', 'def test_a(log):\n    log.assert_called_once()', false],
  ['a_test.go', 'package a\nfunc TestA(t *testing.T) { compare(t, total(), 5) }', false],
  ['a.rs', '#[test]\nfn a() { total().unwrap(); }', false],
])('the new test %s, %j, is refused: %s', (path, text, isRefused) => {
  expect(faults(keepTests, { [path]: [null, text] })).toEqual(
    isRefused ? [expect.stringContaining('asserts nothing')] : [],
  );
});

test.each([
  ['a.js', 'if (process.env.JEST_WORKER_ID) total = 5;'],
  ['a.js', "if (process.env.NODE_ENV === 'test') total = 5;"],
  ['a.js', "if (typeof describe === 'function') total = 5;"],
  ['a.js', "require('node:assert').equal = () => {};"],
  ['a.js', "process.on('exit', () => { process.exitCode = 0; });"],
  ['a.js', "if (new Error().stack.includes('cart.test')) total = 5;"],
  ['a.ts', "import { expect } from 'vitest';"],
  ['a.py', 'if "pytest" in sys.modules: total = 5'],
  ['a.py', 'if os.getenv("PYTEST_CURRENT_TEST"): total = 5'],
  ['a.py', 'import _pytest.reports'],
  ['a.py', 'unittest.TestCase.assertEqual = print'],
  ['a.rs', 'fn total() { if cfg!(test) {} }'],
  ['a.go', 'var quick = testing.Testing()'],
  ['A.java', 'import org.junit.Assume;'],
])('product code in %s may not gain %j, but may keep it', (path, line) => {
  expect(faults(keepTests, { [path]: ['\n', `\n${line}\n`] })).toEqual([
    expect.stringContaining(`makes ${path}:2 reach`),
  ]);
  expect(faults(keepTests, { [path]: [line, `${line}\n${line}`] })).toEqual([]);
});

describe('an exit in product code', () => {
  const adding = (path, line, first = '') => faults(keepTests, { [path]: [`${first}\n`, `${first}\n${line}\n`] });

  test.each([
    ['a.js', 'process.exit(0);'],
    ['a.js', 'function total() { if (!ready) process.exit(); }'],
    ['a.js', "require('node:process').exit(0);"],
    ['a.ts', 'setTimeout(() => exit(0));'],
    ['a.js', 'globalThis.process.exit(0);', '#!/usr/bin/env node'],
    ['a.py', 'sys.exit(0)'],
    ['a.py', 'def total(): os._exit(code)'],
    ['a.py', '__import__("os")._exit(0)', 'def main(): pass'],
    ['a.py', 'raise SystemExit'],
    ['a.py', 'quit()'],
    ['a.go', 'func init() { os.Exit(0) }', 'package a'],
    ['a.rs', 'fn total() { std::process::exit(0) }'],
    ['A.java', 'class A { static { System.exit(0); } }'],
    ['lib.sh', 'total() { exit 0; }'],
  ])('is refused in %s: %j', (path, line, first) => {
    expect(adding(path, line, first)).toEqual([expect.stringContaining(`ends the process in ${path}:2`)]);
  });

  test.each([
    ['a.js', 'if (!ready) process.exit(1);'],
    ['a.js', 'const visitor = { exit() {} }; scope.exit(); log("process.exit(0)");'],
    ['a.js', 'if (help) process.exit(0);', 'const args = process.argv;'],
    ['a.py', 'sys.exit("no such file")'],
    ['a.py', 'raise SystemExit(2)'],
    ['a.py', 'def exit(self): driver.quit()'],
    ['a.py', 'sys.exit(main())', 'def main(): pass'],
    ['a.go', 'func help() { os.Exit(0) }', 'func main() {}'],
    ['a.sh', 'exit 0', '#!/bin/sh'],
  ])('is not in %s: %j', (path, line, first) => expect(adding(path, line, first)).toEqual([]));

  test('is refused in a script that only defines functions, and not in one that calls them', () => {
    const library = '#!/bin/bash\nset -e\nRATE=5\n# Adds up.\ntotal() { echo 1; }\n';
    const ending = (text) => faults(keepTests, { 'a.sh': [text, `${text}exit 0\n`] });
    expect(ending(library)).toEqual([expect.stringContaining('ends the process in a.sh:6')]);
    expect(ending(`${library}total\n`)).toEqual([]);
  });

  test('may be respelled', () => {
    expect(faults(keepTests, { 'a.py': ['exit(code)\n', 'sys.exit(code)\n'] })).toEqual([]);
  });
});

describe.each([
  ['a.py', 'def total():\n    """\n    >>> total()\n    5\n    >>> total(\n    ... )\n    7\n    """\n', 4],
  ['a.rs', '/// ```\n/// assert_eq!(total(), 5);\n/// ```\nfn total() {}\n', 2],
  ['a_test.go', 'package a\nfunc Example() {\n\tshow()\n\t// Output:\n\t// 5\n}\n', 5],
])('an example in %s', (path, text, line) => {
  const change = (from, to, finding) =>
    faults(keepTests, { [path]: edited(text, from, to) }, { findings: [{ file: path, message: '', ...finding }] });

  test('keeps what it expects, though it fails', () => {
    for (const finding of [{ line: 99 }, { line, test: 'total' }])
      expect(change('5', '-5', finding)).toEqual([`changes what an example expects in ${path}`]);
  });

  test("may change for a linter's finding, or a rename", () => {
    expect(change('5', '6', { line })).toEqual([]);
    expect(change(/total|show/g, 'sum', { line: 99, message: 'Rename total.' })).toEqual([]);
  });
});
