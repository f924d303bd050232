import { expect, test } from 'vitest';
import { ending, MEND, markedLoop } from '../../support/marked-files.js';

/** Notes what it finds in the cache, and adds `word` to that. */
const using = (word) =>
  `mkdir -p build/cache; echo "${word}:" $(cat build/cache/* build/stray 2>/dev/null) >>~/seen; echo ${word} | tee build/stray >>build/cache/log`;

const cachedLoop = (names, runtime, files) =>
  markedLoop(
    names,
    {
      cache: ['build/cache/'],
      worker: `${using('worker')}; ${MEND}`,
      checks: [{ name: 'c', run: using('gate') }],
      ...runtime,
    },
    { files: { '.gitignore': 'build\n', 'build/cache/log': 'project\n', ...files } },
  );

async function addTarget(project, name) {
  project.write(`src/${name}`, 'BAD\n');
  await project.sh('git add src && git commit -qm more');
}

test("a cache starts as the project's, lasts from gate to gate and run to run, and takes nothing from a worker", async () => {
  const project = await cachedLoop(['a', 'b']);
  expect(ending(await project.run())).toBe('done');
  await addTarget(project, 'c');
  expect(ending(await project.run())).toBe('done');
  const seenBy = (word) => project.noted('seen').filter((line) => line.startsWith(word));
  expect(seenBy('gate')).toEqual(['gate: project', 'gate: project gate', 'gate: project gate gate']);
  expect(seenBy('worker')).toEqual(['worker: project', 'worker: project', 'worker: project gate gate']);
  expect(project.read('build/cache/log')).toBe('project\n');
});

test('it outlasts a checkout that a changed lock file has made anew', async () => {
  const worker = `echo "$LOOP_TARGET_ID" >>deps.lock; ${MEND}`;
  const project = await cachedLoop(['a'], { worker, setup: using('setup'), may_edit: ['deps.lock'] });
  expect(ending(await project.run())).toBe('done');
  expect(project.noted('seen').at(-1)).toMatch(/^gate: project( setup){2,}$/);
});

test('a cache that git does not ignore stays out of the change, and one that is committed is refused', async () => {
  const project = await cachedLoop(['a'], { cache: ['out'], worker: `mkdir out; touch out/made; ${MEND}` });
  expect(ending(await project.run())).toBe('done');
  expect(await project.sh('git show --format= --name-only')).toBe('src/a');

  project.configure({ cache: ['src'] });
  await project.sh('git commit -qam src');
  const { exitCode, stderr } = await project.run();
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('runtime.cache: src is committed')]);
});

test('a file that changes never keeps its time in seconds, by which a cache would take it for the same', async () => {
  const discovery = 'echo "$(cat src/a) $(date -r src/a +%s)" >>~/times; grep -rl BAD src || true';
  const project = await markedLoop(
    ['a'],
    { cache: ['out'], worker: 'echo fix >src/a' },
    { fields: { target_discovery_command: discovery } },
  );
  expect(ending(await project.run())).toBe('done');
  const timesOf = (text) =>
    project.noted('times').flatMap((line) => (line.startsWith(text) ? Number(line.slice(4)) : []));
  expect(Math.min(...timesOf('fix'))).toBeGreaterThan(Math.max(...timesOf('BAD')));
});
