import { describe, expect, test } from 'vitest';
import { parseCodeowners } from '../../../src/deliver/pull-requests/codeowners.ts';
import { standingRequests } from '../../../src/deliver/pull-requests/feedback.ts';
import { groupTargets } from '../../../src/deliver/pull-requests/grouping.ts';
import { ownPull } from '../../../src/deliver/pull-requests/pulls.ts';
import { formatRecord, parseRecord, spelledOut } from '../../../src/deliver/pull-requests/record.ts';
import { textToSend } from '../../../src/deliver/pull-requests/text.ts';

describe('CODEOWNERS', () => {
  test.each([
    ['*.js', 'a/b.js', true],
    ['*.js', 'a/b.JS', false],
    ['docs/*', 'docs/a.md', true],
    ['docs/*', 'docs/deep/a.md', false],
    ['docs/*', 'x/docs/a.md', false],
    ['apps/', 'x/apps/y/a', true],
    ['apps/', 'apps', false],
    ['/docs/', 'docs/deep/a.md', true],
    ['/docs/', 'x/docs/a.md', false],
    ['**/logs', 'x/logs/y/a', true],
    ['/app/(auth)', 'app/(auth)/a', true],
    ['my\\ folder/', 'my folder/a', true],
    ['*', '.github/a', true],
    ['!a', 'b', false],
    ['[ab].js', 'a.js', false],
  ])('%s and %s: %s', (pattern, path, isOwned) => {
    expect(parseCodeowners(`${pattern} @a`)(path)).toEqual(isOwned ? ['@a'] : []);
  });

  test('the last valid line wins, in a file as Windows saves it', () => {
    const owners = parseCodeowners('\uFEFF* @Z a@b.c # all\r\n\r\n# none\r\n/free\r\n/bad nobody\r\n');
    expect(['a', 'free/a', 'bad/a'].map(owners)).toEqual([['@z', 'a@b.c'], [], ['@z', 'a@b.c']]);
  });
});

describe('grouping', () => {
  const rules = {
    maxFiles: 2,
    maxOpen: 3,
    taken: new Set(['a-1']),
    labelOf: ({ id }) => id[0],
    filesOf: ({ id }) => [id.split(':')[0]],
  };
  const group = (ids, existing = []) =>
    groupTargets(
      existing,
      ids.map((id) => ({ id })),
      rules,
    );

  test('a label fills branches of max_files, a file stays whole, and no name is used twice', () => {
    const { groups, obstacles } = group(['a1:x', 'b1', 'a2', 'a3', 'a1:y', 'c1']);
    expect(groups.map(({ name, ids }) => [name, ...ids])).toEqual([
      ['a-2', 'a1:x', 'a2', 'a1:y'],
      ['b-1', 'b1'],
      ['a-3', 'a3'],
    ]);
    expect([...obstacles]).toEqual([['c1', expect.stringContaining('max_open')]]);
  });

  test('an open pull request takes no more, and holds back targets in its files', () => {
    const { groups, obstacles } = group(
      ['a1:y', 'a2'],
      [{ name: 'a-1', label: 'a', ids: new Set(['a1:x']), files: new Set(['a1']), openAs: 7 }],
    );
    expect(groups.map(({ ids }) => [...ids])).toEqual([['a1:x'], ['a2']]);
    expect(obstacles.get('a1:y')).toContain('7');
  });
});

test("no id can end or forge a record, and a fork's pull request is not the loop's", () => {
  const forged = formatRecord({ loop: 'l', group: '', targets: ['other'], repairs: [] });
  const record = { loop: 'l', group: '@a', targets: [forged, 'a\n-->#1'], repairs: [] };
  const body = `${forged}\r\n${formatRecord(record)}\r\nA person's note`;
  expect(parseRecord(body)).toEqual(record);
  expect(formatRecord(record).slice(4, -3)).not.toMatch(/[<>@#\n]/);
  const from = (head) => ownPull({ state: 'closed', body, head }, 'loop/l', 'l');
  expect([from('loop/l/a-1')?.name, from(undefined), from('loop/lint/a-1')]).toEqual(['a-1', undefined, undefined]);
});

test('an approval or a dismissal ends a request for changes, and a comment does not', () => {
  const reviews = [
    ...['a', 'b', 'c'].map((author) => [author, 'requests_changes']),
    ['a', 'approves'],
    ['b', 'comments'],
    ['c', 'dismissed'],
  ];
  const standing = standingRequests(reviews.map(([author, verdict], id) => ({ id, verdict, author })));
  expect(standing.map(({ id }) => id)).toEqual([1]);
});

describe('the title and the body', () => {
  const record = { loop: 'l', group: '', targets: ['a'], repairs: [] };
  const first = textToSend({ title: 'fix 1', body: 'Goal\n\n- one\n- two\n\nAnswer' }, record);
  const fresh = { title: 'fix 2', body: 'Goal\n\n- three\n\nAnswer' };
  const visible = ({ body }) => body.replace(/\n\n<!-- create-loop .* -->$/, '');

  test('what nobody has edited is replaced, even if a browser has saved it', () => {
    for (const body of [first.body, first.body.replaceAll('\n', '\r\n')])
      expect(textToSend(fresh, record, { ...first, body })).toEqual(textToSend(fresh, record));
  });

  test.each([
    ['above', (body) => `Closes #7\n\n${body}`, `Closes #7\n\n${fresh.body}`],
    ['after the record', (body) => `${body}\r\nCloses #7`, `${fresh.body}\n\nCloses #7`],
    ['in a list', (body) => body.replace('- two', '- [ ] mine\n- two'), `${fresh.body}\n\n- [ ] mine`],
    ['as code', (body) => body.replace('Answer', '    a\n\n    b\n\nAnswer'), `${fresh.body}\n\n    a\n\n    b`],
    ['in place of it all', () => 'Closes #7', 'Closes #7'],
  ])('a title, and text %s, outlast two repairs', (_, edit, expected) => {
    const once = textToSend(fresh, record, { title: 'Mine', body: edit(first.body) });
    const twice = textToSend(fresh, { ...record, repairs: ['review 1'] }, once);
    expect([twice.title, visible(twice), parseRecord(twice.body).repairs]).toEqual(['Mine', expected, ['review 1']]);
  });

  test('a record of the first release opens, and its text is kept, since any of it may be by a person', () => {
    const stored = '<!-- create-loop {"loop":"l","group":"\\u0040a","targets":["a"],"repairs":["head 1"]} -->';
    expect(parseRecord(stored)).toEqual({ loop: 'l', group: '@a', targets: ['a'], repairs: ['head 1'] });
    const sent = textToSend(fresh, record, { title: 'Old', body: `Old text\n\nCloses #7\n\n${stored}` });
    expect([sent.title, visible(sent)]).toEqual(['Old', 'Old text\n\nCloses #7']);
  });

  test.each([
    ['900 long ids', 900, 200, 0],
    ['ids that must be escaped', 900, 200, 0, '<@#>'],
    ['one huge id', 1, 100_000, 0],
    ["4,000 ids, beside a person's essay", 4000, 100, 15_000],
  ])('%s fit, and each is still known', (_, amount, length, essay, filler = 'x') => {
    const targets = Array.from({ length: amount }, (_, at) => `${at}`.padEnd(length, filler));
    const long = { title: 't', body: Array.from({ length: 160 }, (_, at) => `${at}`.padEnd(210, '.')).join('\n') };
    const added = 'y'.repeat(essay);
    const { body } = textToSend(long, { ...record, targets }, { ...first, body: `${first.body}\n${added}` });
    expect(body.length).toBeLessThanOrEqual(65_536);
    expect(body).toContain(added);
    expect(spelledOut(parseRecord(body), ['another', ...targets]).targets).toEqual(targets);
  });
});
