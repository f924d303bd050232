import { mkdirSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { bodyOf } from '../../../src/deliver/pull-requests/body.ts';
import { grantRoom } from '../../../src/deliver/room.ts';
import { parseRepositories } from '../../../src/engine/repositories/list.ts';
import { combineEndings } from '../../../src/engine/repositories/run.ts';
import { chooseRepository } from '../../../src/spec/repositories.ts';
import { resolveAnswers } from '../../../src/spec/resolve.ts';
import { Store } from '../../../src/state/store.ts';
import { ANSWERS, createProject } from '../../support/project.js';

const parse = (output, earlier, home = '/home') => parseRepositories(output, new Store(home, 'todo'), earlier);
const repositoriesIn = (...args) => parse(...args).map(({ repository }) => repository);
const namesIn = (...args) => repositoriesIn(...args).map(({ name }) => name);

describe('the list of repositories', () => {
  test.each([
    ['a BOM, CRLF, blank lines and comments', '\uFEFF../api\r\n\r\n# ours\r\n  ../web/  \r\n', ['api', 'web']],
    [
      'one repository in five spellings',
      'https://git.test/Team/api.git\nhttps://git.test/team/api/\ngit@git.test:team/api.git\nssh://git@git.test:22/team/api\nhttps://me:pw@git.test/team/api',
      ['team/api'],
    ],
    ['folders with one name', '/a/x/api\n/a/y/api\n/a/web', ['x/api', 'y/api', 'web']],
    ['hosts with one path', 'https://a.test/t/api\nhttps://b.test/t/api', ['a.test/t/api', 'b.test/t/api']],
    ['a path that is the end of another', '/api\n/a/api', ['/api', 'a/api']],
    ['a path with a space', 'my api', ['my api']],
  ])('with %s', (_, output, names) => {
    expect(namesIn(output)).toEqual(names);
  });

  test('has a folder once, whichever link leads to it', () => {
    const project = createProject();
    mkdirSync(project.path('api/.git'), { recursive: true });
    symlinkSync('api', project.path('link'));
    expect(namesIn('api\nlink\n./api/.git', [], project.dir)).toEqual(['api']);
  });

  test.each(['ext::sh -c id', '--upload-pack=id', 'team/api'])('does not take %s for a URL', (line) => {
    expect(repositoriesIn(line)).toMatchObject([{ isClone: false }]);
  });

  test.each([
    ['https://bot:hunter2%2Fx@git.test/t/api.git', 'bot', 'hunter2/x'],
    ['https://hunter2hunter2hunter2hunter2@git.test/t/api.git', 'x-access-token', 'hunter2hunter2hunter2hunter2'],
  ])('keeps the login of %s apart', (line, user, password) => {
    const [{ repository, login }] = parse(line);
    expect(repository.source).toBe('https://git.test/t/api.git');
    expect(Object.values(login)).toEqual(['https://git.test', user, password]);
  });

  test.each([
    'https://bot:hunter2@git.test/t/api?token=hunter2',
    'https://bot:hunter2/x@git.test/t/api',
    'https://bot:12/hunter2@git.test/t/api',
    'api\thttps://bot:hunter2@git.test/t/api',
    'ssh://bot:hunter2@git.test/t/api',
  ])('holds no password of %s', (line) => {
    expect(JSON.stringify(repositoriesIn(line))).not.toContain('hunter2');
  });

  test("leaves a user's name in its URL, for their own credential helper", () => {
    expect(parse('https://ann@git.test/t/api')).toMatchObject([
      { repository: { source: 'https://ann@git.test/t/api' }, login: {} },
    ]);
  });

  test('leaves a clone where it is when a namesake appears, and remembers one that has gone', () => {
    const before = repositoriesIn('https://a.test/t/api\nhttps://a.test/t/old');
    const [api, twin, old] = repositoriesIn('https://a.test/t/api\nhttps://b.test/t/api', before);
    expect(api.root).toBe(before[0].root);
    expect(twin.root).not.toBe(api.root);
    expect(old).toEqual({ ...before[1], isDropped: true });
  });
});

describe('--repo', () => {
  const known = repositoriesIn('https://git.test/a/api.git\nhttps://git.test/b/api\nhttps://git.test/a/web');

  test.each(['web', 'a/web', 'A/Web.git', 'git.test/a/web', 'https://git.test/a/web'])('%s is a/web', (wanted) => {
    expect(chooseRepository(known, wanted).name).toBe('a/web');
  });

  test.each([
    ['api', 'fits more than one repository. Choose from: a/api, b/api.'],
    ['a/wb', 'Did you mean "a/web"?'],
    ['eb', 'is not among'],
  ])('%s is refused', (wanted, message) => {
    expect(() => chooseRepository(known, wanted)).toThrow(message);
  });
});

test.each([
  [{ repositories: 'ls' }, ['runtime.repositories']],
  [{ repositories: 'ls', land: { to: 'branch' }, state_file: '/var/ledger.jsonl' }, ['runtime.state_file']],
  [{ land: { to: 'branch', per_hour: 2 } }, ['runtime.land.per_hour']],
  [{ repositories: 'ls', land: { to: 'pull_requests', per_hour: 2 } }, []],
])('the runtime %j has mistakes in %j', (runtime, fields) => {
  expect(resolveAnswers({ ...ANSWERS, runtime }).errors.map(({ field }) => field)).toEqual(fields);
});

describe('room for pull requests', () => {
  const NOW = Date.parse('2026-01-01T12:00:00Z');
  const claim = (open, minutesAgo, wanted) => ({ open, openedAt: minutesAgo.map((m) => NOW - m * 60_000), wanted });

  test.each([
    ['its own', {}, claim(3, [], 9), [], 2, 'max_open is 5'],
    ['open and reserved elsewhere', {}, claim(1, [], 9), [claim(2, [], 0), claim(0, [], 1)], 1, 'max_open is 5'],
    ['more than the cap', {}, claim(7, [], 1), [], 0, 'max_open is 5'],
    [
      'merged within the hour',
      { per_hour: 2 },
      claim(0, [10], 3),
      [claim(0, [50], 0)],
      0,
      /until .*12:10.*per_hour is 2/,
    ],
    ['older than an hour', { per_hour: 2 }, claim(1, [60, 5], 3), [], 1, 'per_hour is 2'],
    ['reserved within the hour', { per_hour: 2 }, claim(0, [], 3), [claim(0, [], 2)], 0, 'per_hour is 2'],
  ])('counts those that are %s', (_, land, own, others, granted, obstacle) => {
    expect(grantRoom({ max_open: 5, ...land }, own, others, NOW)).toEqual({
      granted,
      obstacle: expect.stringMatching(obstacle),
    });
  });
});

test.each([
  [[0, 0], 0, 'Of 2 repositories: 2 done.'],
  [[0, 4, undefined], 4, 'Of 3 repositories: 1 done, 1 unfinished, 1 not reached.'],
  [[4, 3], 3, 'Of 2 repositories: 1 unfinished, 1 needs a person.'],
  [[3, 2], 1, 'Of 2 repositories: 1 needs a person, 1 failed.'],
  [[2, 2], 2, 'Of 2 repositories: 2 failed.'],
])('repositories that exit %j make the whole exit %i', (exits, exit, reason) => {
  expect(combineEndings(exits)).toEqual({ exit, reason });
});

test.each([
  [[], /What is left\s+Nothing in this repository.\s+##/],
  [['elsewhere'], /What is left\s+The loop's other pull requests have 1 more target.\s+##/],
  [
    ['person', 'later', 'elsewhere'],
    /half migrated.*2 targets.*- `t0`, which needs a person\n- `t1`\n.*1 more target/s,
  ],
])('a pull request that leaves targets for %j says so', (fates, section) => {
  const left = fates.map((fate, at) => ({ id: `t${at}`, fate }));
  expect(bodyOf(resolveAnswers(ANSWERS).spec, { helped: [], rules: [], files: [], waived: [], left })).toMatch(section);
});
