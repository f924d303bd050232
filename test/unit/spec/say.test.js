import { expect, test } from 'vitest';
import { renderBrief } from '../../../src/author/artifacts/doc.ts';
import { rulesToReview } from '../../../src/judge/guards/review.ts';
import { resolveAnswers } from '../../../src/spec/resolve.ts';
import { ANSWERS } from '../../support/project.js';

const RULE = { name: 'no-logs', say: 'Leave no debug output.' };
const resolved = (runtime) => resolveAnswers({ ...ANSWERS, runtime: { isolation: 'worktree', ...runtime } });

test('a check needs a command or a rule', () => {
  expect(resolved({ checks: [{ name: 'empty' }] }).errors).toMatchObject([
    { field: 'runtime.checks[0]', message: expect.stringContaining('needs a command in run, a rule in say, or both') },
  ]);
});

test.each([
  [{ checks: [RULE] }, ['runtime.checks[0]']],
  [{ checks: [RULE], guards: [{ review: 'claude' }] }, []],
  [{ checks: [{ ...RULE, run: 'true' }] }, []],
])('a rule that nothing enforces draws a warning: %j', (runtime, fields) => {
  expect(resolved(runtime).warnings.map(({ field }) => field)).toEqual(fields);
});

test.each(['worktree', 'scratch', 'none'])('with isolation %s, the rule is in the brief', (isolation) => {
  const { spec, answers } = resolved({ isolation, checks: [RULE] });
  const brief = renderBrief({ spec, answers, root: '/project', specPath: '/project/loops/todo.loop.yaml' });
  expect(brief.match(/^- no-logs: Leave no debug output\.$/gm)).toHaveLength(1);
});

test('the reviewer gets the rules that have no command, cover the change and are not waived', () => {
  const checks = [
    RULE,
    { name: 'js', say: 'Use const.', paths: ['*.js'] },
    { name: 'python', say: 'Use pathlib.', paths: ['*.py'] },
    { name: 'command', say: 'It parses.', run: 'true' },
    { name: 'waived', say: 'Keep it short.' },
  ];
  expect(rulesToReview(checks, ['src/a.js'], ['waived'])).toEqual([
    '- no-logs: Leave no debug output.',
    '- js, for *.js: Use const.',
  ]);
});
