import { expect, test } from 'vitest';
import { drop, findingsLoop } from '../../support/findings.js';

const onBranch = (files) =>
  findingsLoop(files, { worker: `echo "$LOOP_TARGET_ID" >>~/worked; ${drop('x')}`, land: { to: 'branch' } });
const ahead = async (project) => (await project.sh('git log --reverse --format=%s main..loop/todo')).split('\n');

test('the user goes on working; commits follow the base, are verified again, and a squash starts afresh', async () => {
  const project = await onBranch({ a: 'bad:x', b: 'bad:x', c: 'bad:x' });
  project.write('src/a', 'half an edit\n');
  const head = await project.sh('git rev-parse HEAD');
  expect((await project.run()).exitCode).toBe(0);
  expect(await ahead(project)).toEqual(['todo: fix src/a', 'todo: fix src/b', 'todo: fix src/c']);
  expect(await project.sh('git rev-parse HEAD')).toBe(head);
  expect(await project.dirt()).toBe(' M src/a');

  // The base now conflicts in b, and its tests need what was taken out of c.
  project.configure({}, { local_proxy_command: 'grep -q bad src/c' });
  await project.sh(
    "git checkout -q src/a && sed -i 's/bad:x/bad:x too/' src/b && git commit -qam moved && git switch -qc feature && git commit -q --allow-empty -m mine",
  );
  const { targets } = await project.run();
  expect(await ahead(project)).toEqual(['todo: fix src/a', 'todo: fix src/b']);
  expect(project.notes('worked').slice(3)).toEqual(['src/b', 'src/c']);
  expect(project.outcomes('src/b')).toEqual(['resolved', 'reset', 'resolved']);
  expect(targets['src/c'].status).toBe('stuck');

  await project.sh('git switch -q main && git merge -q --squash loop/todo && git commit -qm squashed');
  await project.run();
  expect(await project.sh('git rev-parse loop/todo')).toBe(await project.sh('git rev-parse main'));
});

test("a person's commit on the branch is never dropped, and a branch that is checked out is refused", async () => {
  const project = await onBranch({ a: 'bad:x' });
  await project.run();
  await project.sh('git switch -q loop/todo && echo mine >>src/a && git commit -qa --amend --no-edit');
  expect(await project.run()).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('is checked out') });

  await project.sh('git switch -q main && touch new && git add new && git commit -qm moved');
  const { report } = await project.run();
  expect(report.warnings).toEqual([expect.stringContaining("a person's commit")]);
  expect(await project.sh('git show loop/todo:src/a')).toContain('mine');
});

test('it follows a base that was amended, leaves out what was undone, and can undo after a squash', async () => {
  const project = await onBranch({ a: 'bad:x', b: 'bad:x' });
  await project.run();
  await project.cli(['undo', 'todo', 'src/a'], { reject: true });
  await project.sh('touch new && git add new && git commit -q --amend -m amended');
  const { report, targets } = await project.run();
  expect([await ahead(project), report.attempts, targets['src/a'].status]).toEqual([['todo: fix src/b'], 0, 'blocked']);

  await project.sh('git merge -q --squash loop/todo && git commit -qm squashed');
  await project.cli(['undo', 'todo', 'src/b'], { reject: true });
  await project.run();
  await project.sh('git merge -q loop/todo');
  expect(project.read('src/b')).toContain('bad:x');
});
