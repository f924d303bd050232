import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { FORMATS } from '../../../src/measure/formats/built-in.ts';
import { groupFindings } from '../../../src/measure/group.ts';
import { readReport } from '../../../src/measure/read-report.ts';
import { UnreadableOutput } from '../../../src/measure/records.ts';

// The fixtures are what the tools printed, with the project's path changed to /project.
const stored = (name) => readFileSync(new URL(`../../fixtures/formats/${name}`, import.meta.url), 'utf8');

async function read(format, output, place = { root: '/project' }) {
  const text = typeof output === 'string' ? output : JSON.stringify(output);
  return readReport(await FORMATS[format](), Buffer.from(text), place);
}

const brief = ({ file, line, rule, test: name, fatal }) =>
  [file, line, rule, name, fatal && 'FATAL'].filter(Boolean).join(' | ');

const SUM = 'test/sum.test.js | test-failed';
const BROKEN = 'test/broken.test.js | load-failed | FATAL';
const RUFF = [
  'src/a b.py | 1 | F401',
  'src/a b.py | 4 | F821',
  'src/broken.py | 1 | invalid-syntax | FATAL',
  'src/broken.py | 2 | invalid-syntax | FATAL',
];
const TYPE_ERRORS = ['a (1).ts | 3 | TS2322', 'b.ts | 1 | TS1484'];

const IN_PACKAGES = ['packages/api/src/index.ts | 1 | TS2322', 'packages/web/src/index.ts | 1 | TS2322'];

const REAL_OUTPUTS = [
  ['tsc', 'tsc.txt', false, TYPE_ERRORS],
  ['tsc', 'tsc-pretty.txt', false, TYPE_ERRORS],
  ['tsc', 'tsc-syntax.txt', true, ['c.ts | 1 | TS1109 | FATAL']],
  ['tsc', 'tsc-config.txt', true, ['tsconfig.json | 1 | TS5069 | FATAL']],
  ['tsc', 'tsc-pnpm.txt', false, IN_PACKAGES],
  ['tsc', 'tsc-pnpm-serial.txt', false, IN_PACKAGES],
  ['sarif', 'bandit.sarif', false, ['b.py | not-checked | FATAL', 'c.py | 1 | B101']],
  ['sarif', 'ruff.sarif', false, RUFF],
  ['gnu', 'ruff.txt', false, RUFF],
  [
    'gnu',
    'gcc.txt',
    false,
    [
      'src/a.h | 1 | -Wunused-variable',
      'src/a.c | 2 | error',
      'src/a.c | 2 | -Wunused-variable',
      'src/b.c | 1 | fatal error | FATAL',
    ],
  ],
  ['gnu', 'go-vet.txt', false, ['b/b.go | 2 | error | FATAL', 'a.go | 2 | finding', 'c/c.go | 2 | error | FATAL']],
  ['gnu', 'mypy.txt', false, ['src/a b.py | 3 | assignment']],
  ['gnu', 'mypy-syntax.txt', true, ['src/broken.py | 1 | syntax | FATAL']],
  [
    'gnu',
    'shellcheck.txt',
    false,
    [
      'src/a.sh | 2 | SC2086',
      'src/a.sh | 3 | SC2034',
      'src/broken.sh | 2 | SC1073 | FATAL',
      'src/broken.sh | 3 | SC1050',
      'src/broken.sh | 3 | SC1072 | FATAL',
    ],
  ],
  ['junit', 'vitest.xml', false, [BROKEN, `${SUM} | sum > carries <1> & more`]],
  ['junit', 'jest.xml', false, [`${SUM} | sum carries <1> & more`, BROKEN]],
  ['junit', 'mocha.xml', false, [`${SUM} | sum > carries <1> & more`]],
  ['junit', 'node.xml', false, ['nt/broken.test.js | load-failed | FATAL', 'test-failed | sum > carries <1> & more']],
  ['junit', 'pytest.xml', false, ['test-failed | py.test_sum.TestSum > test_carries']],
  ['junit', 'pytest-broken.xml', true, ['load-failed | py.test_broken | FATAL']],
  [
    'junit',
    'pytest-xunit1.xml',
    false,
    ['py/test_broken.py | load-failed | FATAL', 'py/test_sum.py | test-failed | py.test_sum.TestSum > test_carries'],
  ],
];

describe.each(REAL_OUTPUTS)('%s reads %s', (format, name, isCutShort, expected) => {
  test('as these findings', async () => {
    const report = await read(format, stored(name));
    expect(report.findings.map(brief)).toEqual(expected);
    expect(report.isCutShort).toBe(isCutShort);
  });

  test('alike with a BOM, CRLF and colour, and from a checkout', async () => {
    const text = stored(name);
    const report = await read(format, text);
    const decorated = `\uFEFF${text.replace(/^.+$/gm, '\x1b[1m$&\x1b[0m').replaceAll('\n', '\r\n')}`;
    expect(await read(format, decorated)).toEqual(report);
    expect(await read(format, text.replaceAll('\n', '\r'))).toEqual(report);
    const checkout = { root: '/copy/1', move: { from: '/copy/1', to: '/project' } };
    expect(await read(format, text.replaceAll('/project', '/copy/1'), checkout)).toEqual(report);
    expect(JSON.stringify(report)).not.toContain('/project');
  });
});

test.each(['vitest.xml', 'jest.xml', 'mocha.xml', 'node.xml', 'pytest.xml', 'ruff.sarif'])(
  '%s is refused wherever it is cut short',
  async (name) => {
    const text = stored(name).trimEnd();
    for (let length = text.length - 1; length >= 0; length -= 7) {
      await expect(read(name.endsWith('.xml') ? 'junit' : 'sarif', text.slice(0, length))).rejects.toThrow(
        UnreadableOutput,
      );
    }
  },
);

test.each([
  ['eslint', '', 'gave nothing'],
  ['eslint', '/a.js\n  1:1  error  Unexpected var', '--format json'],
  ['eslint', [{ filePath: 'a' }], '[0].messages is missing'],
  ['tsc', stored('tsc-nope.txt'), 'checked nothing: error TS5058'],
  ['sarif', { runs: [] }, 'runs is missing'],
  ['sarif', { runs: [{ tool: { driver: {} }, results: null }] }, 'a SARIF run without results'],
  [
    'sarif',
    {
      runs: [
        {
          tool: { driver: {} },
          invocations: [
            { executionSuccessful: false, toolExecutionNotifications: [{ message: { text: 'Out of memory.' } }] },
          ],
        },
      ],
    },
    'its tool failed: Out of memory.',
  ],
  [
    'sarif',
    { runs: [{ tool: { driver: {} }, results: [], invocations: [{ executionSuccessful: false }] }] },
    'its tool failed',
  ],
  ['junit', '<testsuites tests="0"></testsuites>', 'ran no test'],
  ['tsc', '> api@1.0.0 types\n> tsc\n\nsrc/index.ts(1,1): error TS2322: no', 'no file under the root'],
  ['tsc', 'api:types: src/index.ts(1,1): error TS2322: no', 'no file under the root'],
  ['pyright', { generalDiagnostics: [], summary: { filesAnalyzed: 0 } }, 'checked no file'],
  ['lychee', '12 Total', '--format json'],
  ['jest', { testResults: [] }, 'ran no test'],
  ['go_test', 'ok  shop 0.1s', 'with -json'],
  ['cargo_test', 'error: could not compile', 'ran no test'],
  ['junit', '3 passing', 'JUnit reporter'],
  ['junit', `${stored('mocha.xml')}<testsuite name="next"><testcase`, 'not well formed'],
  ['findings', { message: 'Bad credentials' }, 'not a list of findings'],
  ['findings', [{ file: 'a', line: 'one' }], '[0].line'],
])('%s refuses %j', async (format, output, problem) => {
  await expect(read(format, output)).rejects.toThrow(problem);
});

test('eslint: warnings are left out, and a suppression in the baseline is told from a comment', async () => {
  const error = { ruleId: 'no-var', severity: 2, message: 'm', line: 1 };
  const report = await read('eslint', [
    {
      filePath: '/project/a.js',
      messages: [error, { ...error, severity: 1 }],
      suppressedMessages: ['directive', 'file'].map((kind) => ({ ...error, suppressions: [{ kind }] })),
    },
    { filePath: '/other/b.js', messages: [{ ...error, ruleId: null, fatal: true }] },
  ]);
  expect(report.findings.map(brief)).toEqual(['a.js | 1 | no-var', '../other/b.js | 1 | syntax-error | FATAL']);
  expect(report.silenced).toEqual([
    { file: 'a.js', rule: 'no-var' },
    { file: 'a.js', rule: 'no-var', byBaseline: true },
  ]);
});

test('tsc: a message keeps its continuation lines, and a config error that tsc went past cuts nothing short', async () => {
  const { findings } = await read('tsc', stored('tsc-pretty.txt'));
  expect(findings[0].message.split('\n').at(-1)).toBe("    Type 'number' is not assignable to type 'string'.");
  const report = await read('tsc', `error TS2688: Cannot find type definition file for 'x'.\n${stored('tsc.txt')}`);
  expect(report.findings.map(brief)).toEqual(['TS2688 | FATAL', ...TYPE_ERRORS]);
  expect(report.isCutShort).toBe(false);
});

test.each([
  ['./a.js:3:  return list [index]', ['a.js | 3 | finding']],
  ['a:b.txt:3:note: TODO', ['a:b.txt | 3 | finding']],
  ['a.c:1:9: error: expected ‘;’ before ‘}’ token', ['a.c | 1 | error | FATAL']],
  ['a.cc:9:4:   required from here', []],
  ['make: *** [Makefile:3: all] Error 1', []],
  ['2026-01-02 03:04:05: started', []],
])('gnu reads %j', async (line, expected) => {
  expect((await read('gnu', line)).findings.map(brief)).toEqual(expected);
});

describe('sarif', () => {
  const run = {
    tool: {
      driver: {
        rules: [
          { id: 'R0', messageStrings: { hi: { text: '{{{0}}} is bad' } } },
          { id: 'off', defaultConfiguration: { level: 'none' } },
        ],
      },
    },
    originalUriBaseIds: {
      TOP: { uri: 'file:///project/' },
      SRC: { uri: 'src/', uriBaseId: 'TOP' },
      LOOP: { uriBaseId: 'LOOP' },
    },
    artifacts: [{ location: { uri: 'listed.c', uriBaseId: 'SRC' } }],
  };
  const readResult = (result) =>
    read('sarif', { runs: [{ ...run, results: [{ ruleId: 'R', message: { text: 'm' }, ...result }] }] });
  const at = (artifactLocation) => ({ locations: [{ physicalLocation: { artifactLocation } }] });

  test.each([
    [at({ uri: 'a%20%C3%A9#100%.c' }), ['a é#100%.c | R']],
    [at({ uri: 'a.c', uriBaseId: 'SRC' }), ['src/a.c | R']],
    [at({ uri: 'a.c', uriBaseId: '%SRCROOT%' }), ['a.c | R']],
    [at({ uri: 'a.c', uriBaseId: 'LOOP' }), ['a.c | R']],
    [at({ index: 0 }), ['src/listed.c | R']],
    [at({ uri: 'https://example.com/a' }), ['R']],
    [{ level: 'note' }, ['R']],
    [{ level: 'none' }, []],
    [{ ruleId: 'off' }, []],
    [{ kind: 'pass' }, []],
    [{ baselineState: 'absent' }, []],
    [{ suppressions: [{ kind: 'external', status: 'rejected' }] }, ['R']],
  ])('reads %j', async (result, expected) => {
    expect((await readResult(result)).findings.map(brief)).toEqual(expected);
  });

  test('a suppressed result is silenced', async () => {
    const report = await readResult({ ...at({ uri: 'a.c' }), suppressions: [{ kind: 'inSource' }] });
    expect(report).toMatchObject({ findings: [], silenced: [{ file: 'a.c', rule: 'R' }] });
  });

  test('a rule and a message may be given by reference', async () => {
    const { findings } = await readResult({ ruleId: undefined, ruleIndex: 0, message: { id: 'hi', arguments: ['x'] } });
    expect(findings).toMatchObject([{ rule: 'R0', message: '{x} is bad' }]);
  });
});

test.each([
  ['vitest.xml', ['sum > adds'], ['sum > rounds']],
  ['jest.xml', ['sum adds'], ['sum rounds']],
  ['mocha.xml', ['sum > adds'], ['sum > rounds']],
  ['node.xml', ['sum > adds'], ['later', 'sum > rounds']],
  ['pytest.xml', ['py.test_sum > test_adds'], ['py.test_sum > test_rounds']],
])('junit: %s tells passed tests from skipped ones, whatever is printed around it', async (name, passed, skipped) => {
  const report = await read('junit', `> npm test\n1 < 2\n${stored(name)}\nDone & dusted`);
  expect(report.passed.map((each) => each.test)).toEqual(passed);
  expect(report.silenced.map((each) => each.test)).toEqual(skipped);
});

test('junit: tags in a comment are not read', async () => {
  const { findings } = await read('junit', `<!-- <testsuite> holds <testcase> -->${stored('mocha.xml')}`);
  expect(findings).toHaveLength(1);
});

test('gnu: a huge line is passed over', async () => {
  expect((await read('gnu', 'x'.repeat(20_000_000))).findings).toEqual([]);
});

test('junit: reports may be joined, and may hold any number of escapes', async () => {
  const many = `<testsuite>${'<testcase name="&lt;&#x41;&gt;"><failure/></testcase>'.repeat(5000)}</testsuite>`;
  const { findings } = await read('junit', stored('pytest.xml') + stored('vitest.xml') + many);
  expect(findings).toHaveLength(5003);
  expect(findings.at(-1).test).toBe('<A>');
});

test.each([
  [['file'], ['a:b', '.']],
  [['test'], ['t', 'a:b', '.']],
  [['rule'], ['r']],
  [
    ['file', 'rule'],
    ['a\\:b:r', '.:r'],
  ],
])('under the key %j, every finding has a target', (key, ids) => {
  const findings = [{ file: 'a:b', rule: 'r', test: 't' }, { file: 'a:b', rule: 'r' }, { rule: 'r' }];
  const targets = groupFindings(findings, key);
  expect([...targets.keys()]).toEqual(ids);
  expect([...targets.values()].flatMap(({ record }) => record.findings)).toEqual(findings);
});

test.each([
  ['a.md:2: no such file [missing-file]', 'missing-file'],
  ['a.md:2: too long [MD013]', 'MD013'],
  ['a.js:2: const first = list [index]', 'finding'],
  ['a.js:2: call (value)', 'finding'],
  ['a.go:4:10: Error return value is not checked (errcheck)', 'errcheck'],
])('gnu: the rule of %j is %s', async (line, rule) => {
  expect((await read('gnu', line)).findings).toMatchObject([{ rule }]);
});

test.each([
  ['indented', (text) => text.replace(/^(?=.)/gm, '    ')],
  ['with tabs before it', (text) => text.replace(/^(?=.)/gm, '\t')],
  ['with no-break spaces', (text) => text.replace(/(?<=:|error) /g, '\u00A0')],
])("tsc's output is read %s", async (_, change) => {
  expect((await read('tsc', change(stored('tsc.txt')))).findings.map(brief)).toEqual(TYPE_ERRORS);
});

const utf16 = (text) => Buffer.from(text, 'utf16le');

test.each([
  ['tsc', utf16(`\uFEFF${stored('tsc.txt')}`), 'UTF-16'],
  ['tsc', utf16(stored('tsc.txt')), 'UTF-16'],
  ['gnu', utf16('\uFEFFa.c:1: no').swap16(), 'UTF-16'],
  ['gnu', Buffer.from('café.c:1: no', 'latin1'), 'not UTF-8'],
])('%s refuses output in another encoding (%#)', async (format, bytes, cause) => {
  await expect(readReport(await FORMATS[format](), bytes, { root: '/project' })).rejects.toThrow(cause);
});

test('a message may quote a file that is not UTF-8', async () => {
  const { findings } = await readReport(await FORMATS.gnu(), Buffer.from('a.c:1: café', 'latin1'), {
    root: '/project',
  });
  expect(findings).toMatchObject([{ file: 'a.c' }]);
});

test('junit: a suite with an error and no case is a fatal finding', async () => {
  const xml = '<testsuites><testsuite name="Cart"><error message="no database"/></testsuite></testsuites>';
  expect((await read('junit', xml)).findings).toMatchObject([{ test: 'Cart', message: 'no database', fatal: true }]);
});

test('cargo: what a macro prints is passed over', async () => {
  const text = `expanding\n{ a: 1 }\n{"a":1}\n${JSON.stringify({ reason: 'build-finished', success: true })}\n`;
  expect(await read('cargo', text)).toMatchObject({ findings: [], isCutShort: false });
});

test('cargo_test: a program that crashes is a failure, and so is the test that it was in', async () => {
  const text = `     Running unittests src/lib.rs (target/debug/deps/shop-0123456789abcdef)

running 2 tests
test adds ... ok
test recurses ... 
fatal runtime error: stack overflow`;
  const { findings, passed } = await read('cargo_test', text);
  expect(findings.map(brief)).toEqual(['test-failed | shop > recurses', 'load-failed | shop | FATAL']);
  expect(passed).toMatchObject([{ test: 'shop > adds' }]);
});
