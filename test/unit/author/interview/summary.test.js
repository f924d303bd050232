import { expect, test } from 'vitest';
import { renderBrief, renderDoc } from '../../../../src/author/artifacts/doc.ts';
import { labelOf } from '../../../../src/author/interview/plain-words.ts';
import { summarize } from '../../../../src/author/interview/summary.ts';
import { wrap } from '../../../../src/author/interview/wrap.ts';
import { resolveAnswers } from '../../../../src/spec/resolve.ts';
import { ANSWERS } from '../../../support/project.js';

const resolve = (answers) => resolveAnswers({ ...ANSWERS, target_discovery_command: 'uv run ruff check', ...answers });
const GUARDED = {
  local_proxy_command: 'pytest',
  runtime: { isolation: 'worktree', guards: ['no_junk', 'keep_tests'], checks: [{ name: 'logs', run: './logs' }] },
};
const SECRET = 'No customer secret is written to the logs';
const runtime = (more) => ({ runtime: { ...GUARDED.runtime, ...more } });

test.each([
  [SECRET, {}, 'checked by nothing'],
  ['THE TESTS STILL PASS', {}, 'checked by nothing'],
  [{ say: SECRET, by: 'logs' }, {}, 'checked by logs'],
  [{ say: SECRET, by: ['tests', 'keep_tests'] }, {}, 'checked by tests, keep_tests'],
  [{ say: SECRET, by: ['tests', 'lgos'] }, {}, 'checked by tests; this loop has no gate lgos'],
  [{ say: SECRET, by: 'tests' }, { local_proxy_command: 'none' }, 'checked by nothing; this loop has no gate tests'],
  [{ say: SECRET, by: 'no_junk' }, runtime({ isolation: 'none' }), 'checked by nothing; this loop has no gate no_junk'],
  [{ say: SECRET, by: 'tests' }, runtime({ isolation: 'scratch' }), 'checked by nothing; this loop has no gate tests'],
  [{ say: SECRET, by: 'verify' }, runtime({ isolation: 'none', verify: './ok' }), 'checked by verify'],
  [SECRET, runtime({ guards: [{ review: 'claude' }] }), 'checked by review'],
])('%j with %j is %s, in the summary and the doc', (criterion, answers, mark) => {
  const resolution = resolve({ ...GUARDED, ...answers, success_criteria: [criterion] });
  const say = criterion.say ?? criterion;
  const loop = { spec: resolution.spec, root: '/p', specPath: '/p/loops/todo.loop.yaml' };
  expect(summarize(resolution)).toMatch(new RegExp(`${say}\\n +${mark}\\n`));
  expect(summarize(resolution).includes('Nothing checks 1 criterion')).toBe(mark.includes('nothing'));
  expect(renderDoc(loop).replace(/[`*]/g, '')).toContain(`- ${say} (${mark})\n`);
  expect(renderBrief(loop)).toContain(`- ${say}\n`);
});

test('a summary marks each blocker that nothing detects', () => {
  const summary = summarize(resolve({ human_only_blockers: ['A payment', { reason: 'Locked', when: './locked' }] }));
  expect(summary).toMatch(/A payment\n +nothing detects this\n +Locked\n +when this succeeds/);
  expect(summary).toContain('Nothing detects 1 blocker, so nothing stops the worker');
});

const RICH = {
  target_discovery_command: { run: 'cat report', select: 'data.jobs', ok_exit_codes: [0, 1] },
  target_identity_key: ['queue', 'id'],
  motivation: 'Unprocessed invoices accumulate overnight, and accountants reconcile everything afterwards.',
  local_proxy_command: [{ run: 'pytest', format: 'junit', report: 'out.xml' }, 'make lint'],
  human_only_blockers: [{ reason: 'It is disputed', when: './disputed.sh' }],
  runtime: {
    workers: [{ worker: './fix.sh', batch: 'all' }, { agent: { name: 'claude', max_turns: 9 } }],
    protect: ['a', 'b'],
    guards: [{ only: ['src'] }, { max_lines: 50 }],
    checks: [{ name: 'syntax', run: 'make', paths: ['c'] }],
  },
};

test('a summary has words in place of JSON', () => {
  const summary = summarize(resolve(RICH), { label: labelOf });
  expect(summary).not.toMatch(/[[\]{}]/);
  expect(summary).toMatch(/pytest\n +read as tests in the format junit\n +make lint\n/);
  for (const words of [
    'may exit 0 or 1',
    'queue and id',
    'all targets at once',
    'max turns: 9',
    'a, b',
    'changes only src',
  ])
    expect(summary).toContain(words);
});

test.each([50, 64, 80])('at %i columns, a summary fits and keeps every word whole', (columns) => {
  const wrapped = summarize(resolve(RICH), { label: labelOf, fit: (text, margin) => wrap(text, columns - margin) });
  expect(Math.max(...wrapped.split('\n').map((line) => line.length))).toBeLessThanOrEqual(columns);
  expect(wrapped.split(/\s+/)).toEqual(summarize(resolve(RICH), { label: labelOf }).split(/\s+/));
});
