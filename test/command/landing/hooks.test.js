import { expect, test } from 'vitest';
import { drop, findingsLoop } from '../../support/findings.js';

async function withHooks(hooks, land) {
  const project = await findingsLoop(
    { a: 'bad:x', b: 'bad:x', c: 'bad:x' },
    { worker: drop('x'), land: { hooks: true, ...land } },
  );
  for (const [name, body] of Object.entries(hooks)) project.write(`.git/hooks/${name}`, `#!/bin/sh\n${body}\n`);
  return project;
}

test('what pre-commit rewrites goes through the gates, and one that never settles is refused', async () => {
  const project = await withHooks({
    'pre-commit': `case $(git diff --cached --name-only) in
src/a) sed -i 's,// a,// A,' src/a;;
src/b) sed -i 's,// b,crash,' src/b;;
src/c) echo more >>src/c;;
esac`,
  });
  const { targets } = await project.run();
  expect(project.read('src/a')).toBe('// A\n');
  expect([targets['src/b'].symptom, targets['src/c'].symptom]).toEqual([
    'the tests failed',
    'the pre-commit hook rewrites it',
  ]);
  expect(await project.subjects()).toEqual(['todo: fix src/a']);
});

test('a message that commit-msg refuses stops the run before any attempt, and land.message mends that', async () => {
  const project = await withHooks({ 'commit-msg': 'grep -q "^style(x): " "$1" || { echo no type; exit 1; }' });
  expect((await project.run()).report).toMatchObject({
    exit: 2,
    attempts: 0,
    reason: expect.stringContaining('no type'),
  });

  project.configure({ land: { hooks: true, message: 'style(x): {{summary}}' } });
  await project.sh('git commit -qam "style(x): set a message"');
  await project.run(['--only', 'src/a']);
  expect(await project.sh('git log -1 --format=%B')).toMatch(
    /^style\(x\): clear src\/a\n\n- x goes from 1 to 0\n\nLoop: todo\nLoop-Run: \w+\nLoop-Target: src\/a\n$/,
  );
});

test('with no hook installed, nothing is said to have passed one', async () => {
  const { report } = await (await withHooks({})).run();
  expect(report).toMatchObject({ exit: 2, attempts: 0, reason: expect.stringContaining('has no pre-commit') });
});
