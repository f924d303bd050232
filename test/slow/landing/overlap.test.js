import { expect, test } from 'vitest';
import { drop, findingsLoop } from '../../support/findings.js';
import { eachTarget } from '../../support/marked-files.js';
import { until } from '../../support/project.js';

const files = (names) => Object.fromEntries([...names].map((name) => [name, 'bad:x']));
const NOTE = 'echo "${LOOP_TARGET_ID#src/} $(grep -L bad src/* | xargs -r -n 1 basename | xargs)" >>~/seen';
/** Tests that pass the base at once, and judge no change until `count` workers have run. */
const after = (count) =>
  `echo run >>~/tests; [ "$(wc -l <~/tests)" = 1 ] || until [ "$(wc -l <~/seen)" -ge ${count} ]; do sleep 0.05; done; ! grep -r crash src`;
const seen = (project) => project.notes('seen').map((line) => line.trim());

test('the next worker starts on the last change while that is tested, and the rest share a run of the tests', async () => {
  const project = await findingsLoop(
    files('abcd'),
    { worker: `${NOTE}; ${drop('x')}` },
    { local_proxy_command: after(4) },
  );
  expect((await project.run()).exitCode).toBe(0);
  expect(seen(project)).toEqual(['a', 'b a', 'c a b', 'd a b c']);
  expect(await project.subjects()).toEqual([...'abcd'].map((name) => `todo: fix src/${name}`));
  expect(project.notes('tests').length).toBeLessThan(5);
});

test.each([
  ['current', 'main'],
  ['branch', 'loop/todo'],
])("with land.to %s, a worker's copy of %s has the queued changes, so it can go back to that", async (to, branch) => {
  const worker = `git checkout -q ${branch}; ${NOTE}; ${drop('x')}; echo "$LOOP_TARGET_ID" >>done`;
  const project = await findingsLoop(files('abc'), { worker, land: { to } }, { local_proxy_command: after(3) });
  expect((await project.run()).exitCode).toBe(0);
  expect(seen(project)).toEqual(['a', 'b a', 'c a b']);
  expect(await project.sh(`git show ${branch}:done`)).toBe('src/a\nsrc/b\nsrc/c');
});

test('a refused change is no part of what lands, and only one that needed it is made again, uncharged', async () => {
  const worker = `${NOTE}; ${drop('x')}
case $LOOP_TARGET_ID in
src/a) echo crash >>src/a ;;
src/c) if grep -q crash src/a; then sed -i 's/crash/crash, says c/' src/a; fi ;;
esac`;
  const project = await findingsLoop(files('abc'), { worker }, { local_proxy_command: after(3) });
  expect(eachTarget(await project.run(), 'status')).toEqual({
    'src/a': 'stuck',
    'src/b': 'resolved',
    'src/c': 'resolved',
  });
  expect(seen(project).map(([name]) => name)).toEqual([...'abcc']);
  expect(await project.sh('git log -p | grep -c crash$ || true')).toBe('0');
  expect(project.outcomes('src/c')).toEqual(['resolved']);
});

test('nothing is built on a change that a cheap gate refuses, or on one that is held', async () => {
  const worker = `${NOTE}; ${drop('x')}; [ $LOOP_TARGET_ID != src/a ] || touch locked`;
  const project = await findingsLoop(
    files('abc'),
    { worker, protect: 'locked', approve: true },
    { local_proxy_command: after(3) },
  );
  await project.run();
  expect(seen(project)).toEqual([...'abc']);

  await project.cli(['approve', 'todo', '--all'], { reject: true });
  await project.run();
  expect(await project.subjects()).toHaveLength(2);
  const journal = await project.sh('cat "$(ls -d .loop/todo/runs/* | tail -n 1)/journal.jsonl"');
  expect(journal.match(/"type":"landed"/g)).toHaveLength(1);
});

test('the queue holds eight changes, and a crash loses none of them', async () => {
  const local_proxy_command = 'grep -q bad src/a || until [ -e ~/go ]; do sleep 0.05; done';
  const project = await findingsLoop(
    files('abcdefghijk'),
    // Each change applies only on top of the one before it.
    { worker: `${NOTE}; ${drop('x')}; echo "$LOOP_TARGET_ID" >>CHANGES` },
    { local_proxy_command },
  );
  const first = project.cli(['run']);
  const queued = () =>
    project.sh('cat .loop/todo/runs/*/journal.jsonl 2>/dev/null | grep -c \'"type":"queued"\' || true');
  // The ninth has finished too, and keeps its slot until there is room.
  await until(async () => (await queued()) === '9');
  first.kill('SIGKILL');
  await first;
  expect(seen(project)).toHaveLength(9);

  await project.sh('touch ~/go');
  expect((await project.run()).exitCode).toBe(0);
  expect(seen(project).map(([name]) => name)).toEqual([...'abcdefghijk']);
  expect(await project.subjects()).toHaveLength(11);
});

test("the base's tests run beside a linter's first discovery", async () => {
  const run = `until [ -s ~/tests ]; do sleep 0.05; done; grep -Hn bad src/* | sed 's/:bad.*/: bad/'`;
  const project = await findingsLoop(
    files('a'),
    { worker: drop('x'), discovery_timeout: '60s' },
    { target_discovery_command: { run, format: 'gnu' } },
  );
  expect((await project.run()).exitCode).toBe(0);
  expect(project.notes('tests')).toHaveLength(2);
});
