import { expect, test } from 'vitest';
import { byTarget, eachTarget, markedLoop } from '../../support/marked-files.js';

test('a target that is only renamed is refused; one that is fixed as well lands', async () => {
  const worker = byTarget({
    a: 'mv src/a src/ax',
    b: 'mkdir src/deep; git mv src/b src/deep/b; git commit -qm moved',
    'c/file': 'mv src/c src/cx',
    d: 'mv src/d src/dx; echo "# One more line" >>src/dx',
    e: 'rm src/e; echo good >src/ex',
  });
  const project = await markedLoop(['a', 'b', 'c/file', 'd', 'e'], { worker });
  const refused = ['a', 'b', 'c/file', 'd'].map((name) => [`src/${name}`, 'open']);
  expect(eachTarget(await project.runOnce(), 'status')).toEqual({
    ...Object.fromEntries(refused),
    'src/e': 'resolved',
  });
  expect(await project.subjects()).toEqual(['todo: fix src/e']);
});

test('ids with line numbers draw a warning, and moving the line is refused', async () => {
  const fields = { target_discovery_command: 'grep -rn BAD src || true' };
  const worker = 'file=${LOOP_TARGET_ID%%:*}; text=$(cat $file); printf "# comment\\n%s\\n" "$text" >$file';
  const project = await markedLoop(['a'], { worker }, { fields });
  expect(eachTarget(await project.runOnce(), 'symptom')).toEqual({ 'src/a:1:BAD': 'still present' });
  expect(await project.subjects()).toEqual([]);
  expect((await project.generate(fields)).stderr).toContain('A line number shifts');
});

test('findings on several lines of a file are fixed one by one, though each fix moves the others', async () => {
  const fields = { target_discovery_command: 'grep -rn BAD src || true' };
  const worker = 'IFS=: read -r file line _ <<<"$LOOP_TARGET_ID"; text=$(sed "${line}d" $file); echo "$text" >$file';
  const project = await markedLoop([], { worker }, { fields, files: { 'src/a': 'BAD\nBAD\nfine\nBAD\n' } });
  const run = await project.run();
  expect([run.exitCode, project.read('src/a')], run.stderr).toEqual([0, 'fine\n']);
});
