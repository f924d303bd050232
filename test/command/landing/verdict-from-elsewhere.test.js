import { expect, test } from 'vitest';
import { byTarget, eachTarget, LIST_MARKED, markedLoop } from '../../support/marked-files.js';

test("what a worker does to the project by its path is not the loop's fix", async () => {
  const worker = `cd ~/../project; ${byTarget({ a: 'echo good >src/a', b: 'rm src/b', c: 'echo good >src/c; git commit -qm direct src/c' })}`;
  const project = await markedLoop(['a', 'b', 'c'], { worker });
  const { all, exitCode } = await project.cli(['run', '--max-rounds', '1']);
  expect(exitCode, all).toBe(4);
  expect(['a', 'b'].map((name) => project.outcomes(`src/${name}`))).toEqual([['failed'], ['failed']]);
  expect(all).not.toContain('Fixed by the loop');
  expect(await project.subjects()).toEqual(['direct']);
});

test.each([
  ['fails', 'touch ~/miss; exit 1'],
  ['changes nothing', 'touch ~/miss'],
])('a target that one listing misses is still open, after a worker that %s', async (_, worker) => {
  const target_discovery_command = `rm ~/miss 2>/dev/null || { ${LIST_MARKED}; }`;
  const project = await markedLoop(['a'], { worker }, { fields: { target_discovery_command } });
  const run = await project.runOnce();
  expect([run.exitCode, eachTarget(run, 'status')], run.stderr).toEqual([4, { 'src/a': 'open' }]);
  expect(await project.subjects()).toEqual([]);
});
