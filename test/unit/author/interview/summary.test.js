import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { unenforced } from '../../../../src/author/interview/enforcement.ts';
import { labelOf } from '../../../../src/author/interview/plain-words.ts';
import { summarize } from '../../../../src/author/interview/summary.ts';
import { wrap } from '../../../../src/author/interview/wrap.ts';
import { PLAIN_GUARDS } from '../../../../src/spec/guards.ts';
import { resolveAnswers } from '../../../../src/spec/resolve.ts';
import { ANSWERS, REPOSITORY } from '../../../support/project.js';

const resolve = (answers) => resolveAnswers({ ...ANSWERS, target_discovery_command: 'uv run ruff check', ...answers });
const gapsIn = (criterion, answers) => unenforced(resolve({ success_criteria: criterion, ...answers }).valid);

const GUARDED = {
  local_proxy_command: 'pytest',
  runtime: { isolation: 'worktree', guards: [...PLAIN_GUARDS], protect: ['ruff.toml'] },
};

test.each([
  ['No noqa comment was added', 'no_suppressions'],
  ['No test was deleted, skipped or weakened', 'keep_tests'],
  ['The file keeps its code', 'keep_code'],
  ['No rule is turned off', 'protect'],
  ['THE TESTS STILL PASS', 'local_proxy_command'],
])('%j is enforced only once the loop has %s', (text, gate) => {
  expect(gapsIn(text)).toEqual([{ text, remedy: expect.stringContaining(gate) }]);
  expect(gapsIn(text, GUARDED)).toEqual([]);
});

test.each([
  ['Ruff reports no error in the file', []],
  ['The test now runs and passes, with no noqa added', []],
  ['The API returns no errors', ['The API returns no errors']],
  ['No noqa was added, the docs are right and the tests pass', ['the docs are right']],
  ['The docs are right and the names are clear', ['The docs are right and the names are clear']],
])('of %j, a guarded loop leaves %j unenforced', (criterion, texts) => {
  expect(gapsIn(criterion, GUARDED).map(({ text }) => text)).toEqual(texts);
});

test('guards enforce nothing without a worktree, and the review guard judges every criterion', () => {
  expect(gapsIn('No noqa was added', { runtime: { guards: ['no_suppressions'] } })).toHaveLength(1);
  expect(gapsIn('It reads well', { runtime: { isolation: 'worktree', guards: [{ review: 'claude' }] } })).toEqual([]);
});

test.each(['ruff', 'clippy', 'go-vet', 'eslint', 'pytest'])('the gates of the preset %s cover its criteria', (name) => {
  const preset = parse(readFileSync(join(REPOSITORY, `presets/${name}.yaml`), 'utf8'));
  expect(unenforced(resolveAnswers({ ...preset, local_proxy_command: 'make test' }).valid)).toEqual([]);
});

test('a loop that pushes its own work is not told to land it', () => {
  expect(gapsIn('No noqa was added', { runtime: { isolation: 'scratch' } })).toEqual([{ text: 'No noqa was added' }]);
});

test('a summary does not say that nothing enforces what verify may test', () => {
  expect(summarize(resolve({}))).toContain(
    'Criteria that nothing enforces\n  "The file has been dealt with and removed"',
  );
  expect(summarize(resolve({ runtime: { verify: './ok.sh' } }))).toContain('Criteria left to your own commands');
});

const RICH = {
  target_discovery_command: { run: 'cat report', select: 'data.jobs', ok_exit_codes: [0, 1] },
  target_identity_key: ['queue', 'id'],
  motivation: 'Unprocessed invoices accumulate overnight, and accountants reconcile everything afterwards.',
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
  for (const words of ['may exit 0 or 1', 'queue and id', 'all targets at once', 'max turns: 9', 'a, b', 'outside src'])
    expect(summary).toContain(words);
});

test.each([50, 64, 80])('at %i columns, a summary fits and keeps every word whole', (columns) => {
  const wrapped = summarize(resolve(RICH), { label: labelOf, fit: (text, margin) => wrap(text, columns - margin) });
  expect(Math.max(...wrapped.split('\n').map((line) => line.length))).toBeLessThanOrEqual(columns);
  expect(wrapped.split(/\s+/)).toEqual(summarize(resolve(RICH), { label: labelOf }).split(/\s+/));
});
