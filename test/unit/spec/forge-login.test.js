import { expect, test } from 'vitest';
import { usesForgeLogin } from '../../../src/spec/commands/forge-login.ts';
import { createProject } from '../../support/project.js';

const FILES = {
  'list.sh': 'gh api repos/acme/shop/code-scanning/alerts',
  'list.mjs': "execFileSync('gh', ['issue', 'list']);",
  'lint.sh': 'eslint .',
  'release.test.js': 'process.env.GITHUB_TOKEN',
};

test.each([
  ['gh issue list --limit 500', true],
  ['curl -H "Authorization: token $GITEA_TOKEN" "$URL"', true],
  ['./list.sh | sort', true],
  ['cd . && node list.mjs', true],
  ['./lint.sh', false],
  ['npx vitest run release.test.js', false],
  ['grep -rl high src', false],
])('a discovery by %s gets the login: %s', (command, isGiven) => {
  expect(usesForgeLogin(command, createProject(FILES).dir)).toBe(isGiven);
});
