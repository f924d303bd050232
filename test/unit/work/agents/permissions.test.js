import { expect, test } from 'vitest';
import { allowedCommand } from '../../../../src/spec/agent.ts';
import { sandboxOpenings } from '../../../../src/work/agents/codex-sandbox.ts';

test.each([
  ['npm test', false],
  ['npx eslint', false],
  ['git commit', false],
  ['constructor', false],
  ['git', true],
  ['git  push origin', true],
  ['gh pr view', true],
  ['CI=true /usr/bin/npm ci', true],
])('allowing "%s" gives codex the network: %s', (command, isOnline) => {
  expect(
    sandboxOpenings({ cwd: '/', allow: [command] })
      .join(' ')
      .includes('network_access=true'),
  ).toBe(isOnline);
});

test.each(['npm *', 'Bash(npm test)', 'npm test && npm run lint', 'make $TARGET', 'npm test\nnpm ci'])(
  'allow refuses %j',
  (command) => {
    expect(allowedCommand.safeParse(command).error.issues[0].message).toContain('such as "npm test"');
  },
);
