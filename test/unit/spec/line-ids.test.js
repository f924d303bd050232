import { expect, test } from 'vitest';
import { warnings } from '../../../src/spec/cross-field.ts';
import { resolveAnswers } from '../../../src/spec/resolve.ts';
import { ANSWERS } from '../../support/project.js';

test.each([
  ['grep -rn BAD src', true],
  ['git grep -nI BAD || true', true],
  ['rg --vimgrep BAD', true],
  ['grep -r --line-number BAD src | sort', true],
  ['grep -rl BAD src', false],
  ['grep -rl BAD src | head -n 5', false],
  ['grep -rl BAD src || echo -n', false],
  ['grep -rn BAD src | cut -d: -f1', false],
])('a warning that the ids from %j hold line numbers: %s', (target_discovery_command, isGiven) => {
  const { spec } = resolveAnswers({ ...ANSWERS, target_discovery_command });
  expect([...warnings(spec)].some(({ message }) => message.includes('line number'))).toBe(isGiven);
});
