import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { withCheck } from '../../../../src/author/learn/add-check.ts';
import { proposalsIn } from '../../../../src/author/learn/proposals.ts';
import { refusedAttemptsIn } from '../../../../src/author/learn/refusals.ts';

const patch = (serial) => `.loop/todo/runs/1Z/logs/${serial}.patch`;
const refusals = (...rows) => refusedAttemptsIn(rows, (path) => path !== patch(404));

test('a batch is one attempt, an outage is none, and only kept files of the loop are followed', () => {
  expect(
    refusals(
      { target: 'a', outcome: 'failed', patch: patch(1) },
      { target: 'b', outcome: 'failed', patch: patch(1) },
      { target: 'c', outcome: 'infra', patch: patch(2) },
      { target: 'd', outcome: 'tried', patch: patch(404), log: '../notes.txt' },
      { target: 'e', outcome: 'rejected', reason: 'Too clever.', patch: patch(3) },
    ),
  ).toEqual([
    { number: 1, targets: ['a', 'b'], outcome: 'failed', patch: patch(1) },
    { number: 2, targets: ['d'], outcome: 'tried' },
    { number: 3, targets: ['e'], outcome: 'rejected', reason: 'Too clever.', patch: patch(3) },
  ]);
});

test("a person's note outlasts any number of later failures", () => {
  const failures = Array.from({ length: 100 }, (_, index) => ({ target: `t${index}`, outcome: 'failed' }));
  const chosen = refusals({ target: 'old', outcome: 'rejected' }, ...failures).map(({ targets }) => targets[0]);
  expect([chosen.length, chosen[0], chosen.at(-1)]).toEqual([30, 'old', 't99']);
});

const OFFERED = { name: 'no-logs', say: 'No debug output.', run: null, paths: [], attempts: [1, 99] };
const SPEC = { runtime: { checks: [{ name: 'syntax' }], guards: [{ name: 'keep_code' }] } };

function sift(...offered) {
  const warnings = [];
  return { shown: proposalsIn(offered, [{ number: 1 }], SPEC, (text) => warnings.push(text)), warnings };
}

test('a proposal cites only real attempts, and a name is used once', () => {
  expect(sift(OFFERED, OFFERED).shown).toEqual([
    { check: { name: 'no-logs', say: 'No debug output.' }, attempts: [{ number: 1 }] },
  ]);
});

test.each([
  [{ name: 'syntax' }, 'in use'],
  [{ name: 'keep_code' }, 'in use'],
  [{ say: ' ' }, 'empty'],
  [{ attempts: [99] }, 'cites no attempt'],
  [{ run: 'false \u001b[8m; true' }, 'would hide'],
  [{ run: 'false \u202e true' }, 'would hide'],
  [{ run: `false${'\n'.repeat(50)}true` }, 'too long'],
  [{ run: `false${' '.repeat(2000)}true` }, 'too long'],
])('a proposal with %j is not shown', (change, why) => {
  expect(sift({ ...OFFERED, ...change })).toEqual({ shown: [], warnings: [expect.stringContaining(why)] });
});

const CHECK = { name: 'no', say: 'Say: "no" # ever', run: '! grep x\ntrue' };
const SPEC_TEXT = '# Ours\ngoal: None # really\nruntime:\n  # Slow\n  copy: [a, b]\n';

test.each([
  ['no checks', SPEC_TEXT, 0],
  ['an empty list', `${SPEC_TEXT}  checks: []\n`, 0],
  ['a key with no value', `${SPEC_TEXT}  checks:\n`, 0],
  ['a check', `${SPEC_TEXT}  checks:\n    - name: first # Keep\n      run: "true"\n`, 1],
  ['a BOM and CRLF', `\uFEFF${SPEC_TEXT.replaceAll('\n', '\r\n')}`, 0],
])('a spec with %s gains the check, and keeps its lines', (_, text, before) => {
  const edited = withCheck(text, CHECK);
  expect(edited.startsWith(text.replace(' []\n', '\n'))).toBe(true);
  expect(parse(edited).runtime.checks.slice(before)).toEqual([CHECK]);
});

test('a spec in JSON stays JSON', () => {
  expect(JSON.parse(withCheck('{"runtime": {"parallel": 2}}', CHECK))).toEqual({
    runtime: { parallel: 2, checks: [CHECK] },
  });
});
