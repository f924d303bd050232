import { expect, test } from 'vitest';
import { sentenceWarning, splitComment } from '../../../../src/author/interview/described-command.ts';
import { proposeFields } from '../../../../src/author/interview/proposal.ts';
import { recogniseFormat } from '../../../../src/author/interview/recognise.ts';
import { amendCommand } from '../../../../src/author/interview/tools.ts';
import { sampleOfTrial, sharedIdWarning } from '../../../../src/author/interview/trial.ts';
import { noMatchExitCodes, toolOf } from '../../../../src/author/project/command-line.ts';
import { REPOSITORY } from '../../../support/project.js';

test.each([
  ['uv run --frozen ruff check', 'ruff'],
  ['CI=1 npx --no eslint .', 'eslint'],
  ['.venv/bin/python3 -m pytest', 'pytest'],
  ['node_modules/.bin/tsc', 'tsc'],
  ['go vet ./...', 'go vet'],
])('the tool of %j is %s', (run, tool) => {
  expect(toolOf(run)).toBe(tool);
});

test.each([
  ['grep -rl TODO src', [1]],
  ['git grep -l "a|b; c" | sort', [1]],
  ['cd src && rg -l TODO', [1]],
  ['ls |\n  grep -v done |\n  sort\n', [1]],
  ['git ls-files -z | xargs -0 grep -l TODO', [1, 123]],
  ['find . -name "*.py" -exec grep -l TODO {} +', [1]],
  ['grep -q x config && ./list.sh', []],
  ['./list.sh --note "a | grep b"', []],
  ['ls grep', []],
])('with no match, %j exits %j', (run, codes) => {
  expect(noMatchExitCodes(run)).toEqual(codes);
});

const RUFF = '--no-fix --no-fix-only --output-format sarif';

test.each([
  ['ruff check src', `ruff check src ${RUFF}`, 'sarif'],
  ['ruff check --fix --output-format concise', `ruff check ${RUFF}`, 'sarif'],
  [`ruff check ${RUFF}`, undefined, 'sarif'],
  ['ruff format --check', undefined, undefined],
  ['ruff check | head', undefined, undefined],
  ['ruff check -- src', `ruff check ${RUFF} -- src`, 'sarif'],
  ['npx eslint "src/**/*.(js|ts)"', 'npx eslint "src/**/*.(js|ts)" --format json', 'eslint'],
  ['mypy --pretty src', 'mypy src --no-pretty --show-error-codes', 'gnu'],
  [
    'cargo clippy -- -D warnings',
    'cargo clippy --keep-going --message-format json -- -D warnings --cap-lints warn',
    'cargo',
  ],
  ['golangci-lint run', expect.stringMatching(/--max-same-issues=0 .*sarif/), 'sarif'],
  ['go test ./...', 'go test -json ./...', 'go_test'],
  ['gh pr list --json number', 'gh pr list --limit 1000 --json number', undefined],
  ['constructor', undefined, undefined],
])('%j is amended to %j, in the format %s', (typed, amended, format) => {
  const { run } = amendCommand(typed);
  expect(amendCommand(typed)).toEqual({ run: amended ?? typed, format });
  expect(amendCommand(run).run).toBe(run);
});

test.each([
  ['pytest -q', 'pytest.xml'],
  ['npx vitest run', 'vitest.json'],
  ['mocha --reporter xunit --reporter-option output=out/tests.xml', 'out/tests.xml'],
  ['pytest --collect-only', undefined],
  ['lint --outputFile=report.xml', undefined],
])('%j writes its report to %j', (run, report) => {
  expect(amendCommand(run).report).toBe(report);
});

const json = JSON.stringify;
const LOCATED = 'README.md:3:1: F401 unused\n';

test.each([
  [json({ runs: [{ tool: { driver: {} }, results: [] }] }), '', 'sarif'],
  [json([{ filePath: 'a.js', messages: [{ ruleId: 'no-var', severity: 2, message: 'var' }] }]), '', 'eslint'],
  ['<testsuite><testcase name="a"><failure message="no"/></testcase></testsuite>', '', 'junit'],
  ['a.ts(1,2): error TS2322: wrong\n', '', 'tsc'],
  [`${json({ file: 'a', rule: 'b' })}\n`, '', 'findings'],
  [`${LOCATED}Found 1 error.\n`, '', 'gnu'],
  [`\uFEFF\x1b[1m${LOCATED.replace('\n', '\r\n')}`, '', 'gnu'],
  ['', LOCATED, 'gnu'],
  ['job-1\njob-2\n', 'README.md:3: DeprecationWarning: old\n', undefined],
  ['db.internal:5432: refused\n', '', undefined],
  [json([{ id: 7, file: 'a', message: 'b' }]), '', undefined],
  [json([{ number: 7, title: 'error TS2322: <testsuite/>' }]), '', undefined],
  ['[]', '', undefined],
  ['[{"filePath":', '', undefined],
  ['', '', undefined],
])('the output %j, with %j on stderr, is in the format %s', async (text, stderr, format) => {
  expect((await recogniseFormat({ text, stderr }, REPOSITORY))?.format).toBe(format);
});

const finding = { file: 'a.py', rule: 'F401', message: '', fatal: false };

test.each([
  ['uv run ruff check', 'sarif', { findings: [finding] }, ['file', 'Clear ruff findings', 'ruff reports no finding.']],
  ['pytest', 'junit', { findings: [] }, ['test', 'Fix failing tests', 'Every test passes.']],
  ['grep -rl old .', undefined, { text: 'a\nb\n' }, ['line', 'Clear grep matches', 'The search finds no match.']],
  ['gh issue list', undefined, { text: '[{"number":1}]' }, ['number', 'Clear listed issues', 'gh lists no issue.']],
  ['ls docs', undefined, { text: 'a\n' }, ['line', 'Clear docs', 'Nothing from docs is left to do.']],
])('%j is proposed a key, a name and a goal, and never criteria', (run, format, output, [key, loop_name, goal]) => {
  expect(proposeFields([{ run, format }], { root: REPOSITORY, outputs: [{ text: '', ...output }] })).toEqual({
    target_identity_key: key,
    loop_name,
    goal,
    target_scope: expect.any(String),
    motivation: expect.any(String),
  });
});

test('a command that lists nothing is proposed nothing', () => {
  expect(proposeFields([{ run: 'ls' }], { root: REPOSITORY, outputs: [{ text: '' }] })).toBeUndefined();
});

const trialOf = (...texts) => ({ root: REPOSITORY, outputs: texts.map((text) => ({ text })) });

test.each(['grep -rL SPDX src', 'git grep -L SPDX', 'rg --files-without-match SPDX'])(
  '%s lists what lacks a match',
  (run) => {
    expect(proposeFields([{ run }], trialOf('src/a\n')).goal).toBe('The search finds a match in every file.');
  },
);

test('a second command is in the name, goal, scope and sample, and ids that both list are pointed out', () => {
  const trial = trialOf('1\n2\n3\n4\n', '9\n2\n');
  expect(proposeFields([{ run: './jobs' }, { run: './mails' }], trial)).toMatchObject({
    loop_name: 'Clear jobs, and clear mails',
    goal: 'Nothing from jobs is left to do. Nothing from mails is left to do.',
    target_scope: 'The items listed by: ./jobs\nThe items listed by: ./mails',
  });
  expect(sampleOfTrial(trial, ['line']).records).toContainEqual({ line: '9' });
  expect(sharedIdWarning(trial, ['line'])).toContain('More than one command lists 2.');
  expect(sharedIdWarning(trialOf('1\n1\n', '2\n'), ['line'])).toBeUndefined();
});

test.each([
  ['./paid.sh # A payment', { command: './paid.sh', words: 'A payment' }],
  [`grep -q ' #1' "\${F#x}"`, { command: `grep -q ' #1' "\${F#x}"` }],
  ["./paid.sh # It's a payment", { command: './paid.sh', words: "It's a payment" }],
  ['# Only words', { words: 'Only words' }],
  ['', {}],
])('the answer %j is a command and its comment', (answer, parts) => {
  expect(splitComment(answer)).toEqual(parts);
});

test('a sentence where a command belongs is doubted', () => {
  for (const answer of ['A payment', 'Refunds', 'any refund']) expect(sentenceWarning(answer)).toBeDefined();
  for (const answer of ['DB=a ./b', 'test -e hold', '# A payment']) expect(sentenceWarning(answer)).toBeUndefined();
});
