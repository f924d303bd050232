import { expect, test } from 'vitest';
import { drop, findingsLoop, forEachFile } from '../../support/findings.js';
import { FIX, todoLoop } from '../../support/loops.js';
import { accepts } from '../../support/published-schemas.js';

const batch = {
  workers: [{ worker: forEachFile(`${drop('x', '"$file"')}; sed -i s/bad:boom/crash/ "$file"`), batch: 'all' }],
};

test('a pilot tries a spread, shows diffs and an estimate, and changes nothing', async () => {
  const files = {
    a: 'bad:x',
    b: 'bad:x',
    c: 'bad:x bad:x',
    d: 'bad:x bad:x',
    e: 'bad:x bad:x bad:x',
    f: 'bad:x bad:x bad:boom',
  };
  const project = await findingsLoop(files, { ...batch, notify: 'touch notified' });
  const snapshot = () => project.sh('git for-each-ref; git status --porcelain');
  const before = await snapshot();
  const { stdout, stderr, exitCode } = await project.cli(['pilot', '--json']);
  const report = JSON.parse(stdout);
  expect(exitCode).toBe(0);
  expect(report.targets.map(({ id, status }) => [id, status])).toEqual([
    ['src/b', 'resolved'],
    ['src/d', 'resolved'],
    ['src/f', 'stuck'],
  ]);
  expect(report.estimate).toMatchObject({ attempts: 1, targets: 6, fixed: 4, findings: 12, findings_cleared: 6 });
  expect(accepts('pilot-report', report)).toBe(true);
  expect(stderr).not.toContain('landed as');
  expect(stderr).toMatch(/-bad:x.*\+crash.*rests on 1 attempt/s);
  expect(await snapshot()).toBe(before);
  expect(project.ledger()).toEqual([]);
  await project.sh(`git apply ${report.patch}`);
  expect(await project.dirt()).toBe(' M src/b\n M src/d');
});

test.each([
  ['has stood still', 'true', ['src/b']],
  ['has moved', 'echo new >other && git add other && git commit -qm more', ['src/b']],
  ['conflicts with it', 'echo "bad:x again" >src/a && git commit -qam more', ['src/a', 'src/b']],
])("where a pilot starts with a branch of the loop's own, for a base that %s", async (_, since, left) => {
  const project = await findingsLoop(
    { a: 'bad:x', b: 'bad:x' },
    { ...batch, land: { to: 'branch' } },
    { fail_condition_rule: { threshold: 2 } },
  );
  await project.run(['--only', 'src/a']);
  await project.sh(since);
  expect(JSON.parse((await project.cli(['pilot', '--json'])).stdout)).toMatchObject({
    targets: left.map((id) => ({ id, status: 'resolved' })),
    estimate: { targets: left.length, fixed: left.length },
  });
});

test.each(['none', 'scratch'])('a pilot refuses isolation: %s', async (isolation) => {
  const { exitCode, stderr } = await todoLoop(['a'], { worker: FIX, isolation }).cli(['pilot']);
  expect(stderr).toContain(`with isolation: ${isolation}`);
  expect(exitCode).toBe(2);
});

test('--only takes globs, an exact id wins, and --limit counts targets', async () => {
  const project = todoLoop(['a*', 'a1', 'a2', 'a3', 'b1'], { worker: FIX });
  expect(Object.keys((await project.run(['--only', 'a*'])).targets)).toEqual(['a*']);
  const { report } = await project.run(['--only', 'a*', '--limit', '2']);
  expect(report).toMatchObject({ exit: 4, attempts: 2, reason: expect.stringContaining('1 target not yet tried') });
  expect(await project.sh('ls todo')).toBe('a3\nb1');
});

test('diff shows what landed and what was refused, and undo takes one file out of a batch for good', async () => {
  const project = await findingsLoop({ a: 'bad:x', b: 'bad:x', c: 'bad:boom' }, batch);
  await project.run();
  const diff = async (...args) => (await project.cli(['diff', 'todo', ...args])).stdout;
  expect((await diff()).match(/^\+\+\+ .*/gm)).toEqual(['+++ b/src/a', '+++ b/src/b']);
  expect((await diff('src/b')).match(/^\+\+\+ .*/gm)).toEqual(['+++ b/src/b']);
  expect(await diff('src/c')).toMatch(/^# refused: .*the tests.*\+crash/s);

  expect(accepts('diff-report', JSON.parse(await diff('src/c', '--json')))).toBe(true);
  expect((await project.cli(['diff', 'src/b'])).stdout).toBe(await diff('src/b'));

  expect(await project.cli(['undo', 'todo', 'src/x'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('Nothing was undone'),
  });
  await project.cli(['undo', 'src/b'], { reject: true });
  expect([project.read('src/a'), project.read('src/b')]).toEqual(['// a\n', '// b\nbad:x\n']);
  const { stdout: afterUndo } = await project.cli(['report']);
  expect(afterUndo).toMatch(/2 targets need a person\. 1 fixed\..*blocked {2}src\/b\n +A person has undone/s);
  expect(afterUndo).toContain('3 → 2 targets and 3 → 2 findings');
  expect((await project.cli(['status'])).stdout).toContain('2 targets need a person. 1 fixed.');
  await project.cli(['undo'], { reject: true });
  expect(await project.sh('git diff --stat HEAD~3')).toBe('');
  const { report, targets } = await project.run();
  expect([report.attempts, targets['src/a'].status, targets['src/b'].status]).toEqual([0, 'blocked', 'blocked']);
});

test('undo changes nothing if a later commit has touched the same lines', async () => {
  const project = await findingsLoop({ a: 'bad:x', b: 'bad:x' }, { worker: drop('x') });
  await project.run();
  await project.sh('echo mine >>src/a && git commit -qam mine');
  expect(await project.cli(['undo'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('same lines of src/a'),
  });
  expect((await project.subjects()).at(-1)).toBe('mine');
  expect(project.outcomes('src/b')).toEqual(['resolved']);
});
