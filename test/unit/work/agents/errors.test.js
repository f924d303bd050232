import { expect, test } from 'vitest';
import { classifyError, isUnrecognised, refusedCommand } from '../../../../src/work/agents/errors.ts';
import { RepeatedErrors } from '../../../../src/work/agents/repeated-errors.ts';

test.each([
  ['Your workspace is out of credits. Ask your workspace owner to refill in order to continue.', 'billing'],
  ['You hit your spend cap set in your workspace. Increase your spend cap to continue.', 'billing'],
  ['To use Codex with your ChatGPT plan, upgrade to Plus: https://chatgpt.com/explore/plus.', 'billing'],
  ['Quota exceeded. Check your plan and billing details.', 'billing'],
  ['You’ve hit your usage limit. Upgrade to Pro, purchase more credits or try again at 3:05 PM.', 'quota'],
])('"%s" is of the kind %s, with a 429 or without', (message, kind) => {
  expect([0, 429].map((status) => classifyError(message, status).kind)).toEqual([kind, kind]);
});

test.each([
  ['Prompt is too long', false],
  ["Codex ran out of room in the model's context window.", false],
  ['Unsupported parameter: reasoning', true],
])('"%s" is unrecognised: %s', (message, expected) => {
  expect(isUnrecognised(classifyError(message, 400))).toBe(expected);
});

// Each conversation is TARGET:ERROR, or "ok".
test.each([
  ['a:x b:x', 'infra halt'],
  ['a:x a:x a:x', 'infra failed failed'],
  ['a:x b:y a:x', 'infra infra failed'],
  ['a:x ok b:x', 'infra ok infra'],
])('the conversations %s end as %s', (conversations, expected) => {
  const errors = new RepeatedErrors('codex');
  const endings = conversations.split(' ').map((conversation) => {
    const [id, symptom] = conversation.split(':');
    if (!symptom) errors.clear();
    const { outcome, halt } = symptom ? errors.judge(id, { outcome: 'failed', symptom }) : { outcome: 'ok' };
    return halt ? 'halt' : outcome;
  });
  expect(endings.join(' ')).toBe(expected);
});

test.each([
  ['npx eslint a.js', 'add "npx eslint" to'],
  ['pytest tests/a.py', 'add "pytest" to'],
  ['cd web && make', 'add its commands to'],
  ['make "$LOOP_TARGET_ID"', 'each variable'],
])('the advice for the refused command %s is to %s', (command, advice) => {
  expect(refusedCommand(command).allow).toContain(advice);
});
