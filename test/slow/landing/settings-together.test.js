import { expect, test } from 'vitest';
import { drop, findingsLoop } from '../../support/findings.js';
import { ending, MEND, markedLoop } from '../../support/marked-files.js';
import { until } from '../../support/project.js';

const onBranch = { land: { to: 'branch' } };

test.each([
  ['approve', true, 3],
  ['land', { to: 'branch' }, 0],
  ['guards', [{ max_lines: 1 }], 4],
  ['checks', [{ name: 'never', run: 'false' }], 4],
])("with %s and no isolation, the worker stays out of the user's folder", async (key, value, exitCode) => {
  const project = await markedLoop(['a'], { worker: MEND, isolation: undefined, guards: undefined, [key]: value });
  expect([(await project.runOnce()).exitCode, project.read('src/a')]).toEqual([exitCode, 'BAD\n']);
});

test('a replan cannot send changes elsewhere, and --watch follows the base of its branch', async () => {
  const project = await findingsLoop({ a: 'bad:x' }, { worker: drop('x'), interval: '100ms', ...onBranch });
  const ahead = () => project.sh('git log --reverse --format=%s main..loop/todo 2>/dev/null || true');
  const run = project.cli(['run', '--watch']);
  await until(ahead);
  await project.sh('echo bad:x >src/b && git add src && git commit -qm more');
  await until(async () => (await ahead()) === 'todo: fix src/a\ntodo: fix src/b');
  expect(await project.sh('git merge-base main loop/todo')).toBe(await project.sh('git rev-parse main'));

  project.configure({ land: undefined });
  const { exitCode, stderr } = await project.cli(['replan']);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('runtime.land.to cannot change')]);
  await project.cli(['stop']);
  await run;
});

test("a takeover's commit stays on the branch when it conflicts with the base", async () => {
  const project = await findingsLoop({ a: 'bad:x' }, { worker: 'false', ...onBranch });
  await project.run(['--limit', '1', '--max-rounds', '1']);
  const message =
    'todo: fix src/a\n\nLoop: todo\nLoop-Person: Test\nLoop-Target: src/a\nLoop-Base: main\nLoop-Verified:';
  await project.sh(`git switch -q loop/todo; echo mine >src/a; git add src
    git commit -qm "${message} $(git write-tree)"; git switch -q main; echo bad:x too >src/a; git commit -qam moved`);
  const { report } = await project.run();
  expect(report.warnings).toEqual([expect.stringContaining("a person's commit")]);
  expect(await project.sh('git show loop/todo:src/a')).toBe('mine');
});

test('a red base is not a broken set-up because the user has mended it in their folder', async () => {
  const fields = { local_proxy_command: 'test -e mended' };
  const project = await markedLoop(['a'], { worker: MEND, ...onBranch }, { fields });
  await project.sh(`git switch -qc loop/todo && git commit -q --allow-empty -m x -m 'Loop-Base: main' && git switch -qc mine main
    touch mended && git add mended && git commit -qm mended`);
  const { stderr } = await project.runOnce();
  expect(stderr).toMatch(/they fail without one/);
  expect(stderr).not.toContain('Broken set-up');
});

test('a waiver gives a stuck target a new start, and a reset takes the waiver back', async () => {
  const runtime = { worker: MEND, checks: [{ name: 'never', run: 'false' }], max_attempts: 1 };
  const project = await markedLoop(['a', 'b'], runtime);
  await project.run();
  for (const id of ['src/a', 'src/b'])
    await project.cli(['waive', 'todo', id, 'never', '--why', 'x'], { reject: true });
  await project.cli(['reset', 'todo', 'src/b'], { reject: true });
  expect([(await project.run()).exitCode, await project.subjects()]).toEqual([3, ['todo: fix src/a']]);
});

test("run gives the spec's warnings", async () => {
  const fields = { target_discovery_command: 'grep -rn BAD src || true' };
  const result = await (await markedLoop(['a'], { worker: 'echo good >src/a' }, { fields })).run();
  expect([ending(result), result.stderr]).toEqual(['done', expect.stringContaining('A line number shifts')]);
});
