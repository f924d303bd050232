import { expect, test } from 'vitest';
import { whyForPerson } from '../../../src/engine/verdicts/rows.ts';
import { verdictOn } from '../../../src/engine/verdicts/verdict.ts';
import { mayBeAnswer } from '../../../src/measure/command.ts';
import { resolveAnswers } from '../../../src/spec/resolve.ts';
import { findingsPhrase } from '../../../src/sys/text/rule-counts.ts';
import { showsOutage } from '../../../src/work/symptom.ts';
import { ANSWERS } from '../../support/project.js';

test.each([
  ['curl: (7) Failed to connect to 127.0.0.1 port 80 after 0 ms', true],
  ['curl: (22) The requested URL returned error: 503', true],
  ['curl: (6) Could not resolve host: api', true],
  ['HTTP/1.1 429', true],
  ['{"status":502}', true],
  ['sent\n504', true],
  ["  code: 'ECONNREFUSED',\n}\n\nNode.js v20", true],
  ['urllib.error.URLError: <urlopen error [Errno 111] Connection refused>', true],
  ["ERROR 2002 (HY000): Can't connect to server", true],
  ['curl: (22) The requested URL returned error: 500', false],
  ['job 503 has a bad payload', false],
  ['error: 503:12 unexpected token', false],
  ['    at send (pay.js:429:7)', false],
  ['502 tests passed, 1 failed', false],
])('%j shows an outage: %s', (words, expected) => {
  expect(showsOutage(words)).toBe(expected);
});

test.each([
  ['grep -rl TODO src', 1, false, '', true],
  ['pylint src', 16, true, '', true],
  ['grep -rl TODO missing', 2, false, 'No such file', false],
  ['sqlite3 queue.db "SELECT 1"', 1, false, 'no such table', false],
  ['curl -s "$URL"', 7, false, '', false],
  ['curl -s "$URL" | grep dead', 1, false, '', false],
])('for %s, exit %i may mean found or none', (run, exitCode, hasOutput, stderr, expected) => {
  expect(mayBeAnswer(run, exitCode, hasOutput, stderr)).toBe(expected);
});

test.each([
  ['10/m', { count: 10, periodMs: 60_000 }],
  [' 5 / 30S ', { count: 5, periodMs: 30_000 }],
  ['0/m', undefined],
  ['10/0s', undefined],
  ['10 a minute', undefined],
  [10, undefined],
])('the rate %j', (rate, expected) => {
  expect(resolveAnswers({ ...ANSWERS, runtime: { rate } }).spec?.runtime.rate).toEqual(expected);
});

const ONCE = { safe_to_repeat: false };
test.each([
  [{ runtime: { ...ONCE, isolation: 'worktree' } }, 'isolation: worktree'],
  [{ runtime: { ...ONCE, approve: true } }, 'isolation: worktree'],
  [
    { runtime: ONCE, target_discovery_command: { run: 'a', format: 'gnu' }, target_identity_key: 'file' },
    'isolation: worktree',
  ],
  [{ runtime: { ...ONCE, workers: [{ worker: 'a' }, { worker: 'b' }] } }, 'runtime.workers'],
  [{ target_discovery_command: { run: 'curl -s "$URL"', ok_exit_codes: [0, 7] } }, 'Drop 7'],
])('%j is refused', (answers, words) => {
  expect(resolveAnswers({ ...ANSWERS, ...answers }).errors).toMatchObject([
    { message: expect.stringContaining(words) },
  ]);
});

test('a symptom and its reason are two sentences', () => {
  const failure = { symptom: 'the tests failed', reason: 'The change was refused: adds up.' };
  expect(whyForPerson({ failures: [failure, failure] }).reason).toBe(
    'It failed 2 times: the tests failed.\nThe change was refused: adds up.',
  );
});

test.each([
  ['worktree', 'The worker changed no file.'],
  ['none', 'The worker ended without an error, but discovery still lists the target.'],
])('with isolation: %s, "still present" says what the worker did', (isolation, reason) => {
  const verdict = verdictOn({ target: { id: 'a' }, isListed: true }, { outcome: 'finished' }, { isolation });
  expect(verdict).toEqual({ outcome: 'failed', symptom: 'still present', reason });
});

test('findings with no rule are called that', () => {
  const unnamed = { rule: 'finding', count: 32 };
  expect(findingsPhrase([unnamed, { rule: 'E1', count: 2 }])).toBe('34 findings: 32 with no rule, 2 E1');
  expect(findingsPhrase([unnamed])).toBe('32 findings');
});
