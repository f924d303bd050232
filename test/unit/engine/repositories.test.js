import { mkdirSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parseRepositories } from '../../../src/engine/repositories/list.ts';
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
