import { expect, test } from 'vitest';
import { parseAnswers } from '../../../src/spec/read.ts';
import { resolveAnswers } from '../../../src/spec/resolve.ts';
import { ANSWERS } from '../../support/project.js';

const resolve = (overrides) => resolveAnswers({ ...ANSWERS, ...overrides });

test('three fields have defaults only in a loop that cannot write', () => {
  const left = { human_only_blockers: null, evidence_sources: null, fail_condition_rule: null };
  expect(resolve(left).openQuestions.map(({ field }) => field)).toEqual(Object.keys(left));
  expect(resolve({ ...left, write_mode: 'Diagnostic only' }).spec.assumptions).toHaveLength(3);
});

test('an assumption ends when its field is changed', () => {
  const { answers } = resolve({ local_proxy_command: null });
  expect(resolveAnswers(answers).assumptions).toHaveLength(1);
  expect(resolveAnswers({ ...answers, local_proxy_command: 'make' }).assumptions).toEqual([]);
});

test.each([
  ['three strikes per target', { threshold: 3, group_by: ['target'] }],
  ['2 failures on the same (target, step) pair', { threshold: 2, group_by: ['target', 'step'] }],
  [
    "3 failures on the same (target, symptom) pair → stop and report, don't keep retrying",
    { threshold: 3, group_by: ['target', 'symptom'] },
  ],
  ['2 failures per target -> Stop. Don’t  retry; ask a human!', { threshold: 2, group_by: ['target'] }],
])('the rule %j is understood', (sentence, rule) => {
  expect(resolve({ fail_condition_rule: sentence }).spec.fail_condition_rule).toEqual(rule);
});

test.each([
  [{ fail_condition_rule: '3 failures in 2 days' }, 'fail_condition_rule', 'more than one number'],
  [{ fail_condition_rule: '3 failures per target → keep retrying' }, 'fail_condition_rule', 'unclear at "keep"'],
  [{ fail_condition_rule: "3 failures per target → don't stop" }, 'fail_condition_rule', 'unclear at "don\'t"'],
  [{ loop_slug: '../up' }, 'loop_slug', 'kebab-case'],
  [{ success_criteria: 'none' }, 'success_criteria', 'what proves a fix'],
  [{ evidence_sources: [{ name: 'a', comand: 'b' }] }, 'evidence_sources[0]', 'Did you mean "command"?'],
  [{ worker: 'x' }, 'worker', 'under "runtime"'],
  [{ runtime: { timeout: 30 } }, 'runtime.timeout', 'needs a unit'],
  [{ runtime: { mutable_state: 'q.db', probe: 'sqlite3 q.db' } }, 'runtime.probe', 'LOOP_STATE_DIR'],
])('%j is refused', (overrides, field, message) => {
  expect(resolve(overrides).errors).toEqual([{ field, message: expect.stringContaining(message) }]);
});

test.each([
  [Buffer.alloc(1024 * 1024 + 1, ' '), 'limited to 1 MiB'],
  [Buffer.from('goal: caf\xe9', 'latin1'), 'not UTF-8'],
  [Buffer.from('goal: a\ngoal: b'), 'unique'],
  [Buffer.from('```yaml\ngoal: a\n```'), 'Markdown fence'],
  [Buffer.from('[1]'), 'must be an object'],
])('unreadable answers are refused, with the cause: %#', (bytes, message) => {
  expect(() => parseAnswers(bytes, 'answers')).toThrow(message);
});
