import { expect, test } from 'vitest';
import { proposeDestination } from '../../../../src/author/interview/destination.ts';

const GITHUB = 'git@github.com:acme/shop.git';

test.each([
  [{ isDirty: false }, {}, 'current'],
  [{ isDirty: true }, {}, 'branch'],
  [{ isDirty: true, remoteUrl: GITHUB }, {}, 'pull_requests'],
  [{ remoteUrl: 'https://me@GitHub.com/acme/shop' }, {}, 'pull_requests'],
  [{ remoteUrl: 'ssh://git@ssh.github.com:443/acme/shop' }, {}, 'pull_requests'],
  [{ remoteUrl: 'https://gitlab.com/github.com/shop' }, {}, 'current'],
  [{ remoteUrl: '/srv/github.com/shop' }, {}, 'current'],
  [{ isDirty: true, remoteUrl: GITHUB }, { done_when: 'verified' }, 'pull_requests'],
  [{ remoteUrl: GITHUB }, { worker: 'gh issue view 1' }, 'current'],
])('%j with the runtime %j is proposed %s', (checkout, runtime, to) => {
  expect(proposeDestination(checkout, { runtime })).toBe(to);
});
