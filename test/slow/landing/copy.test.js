import { readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { FIX } from '../../support/loops.js';
import { committedLoop } from '../../support/repository.js';

const notes = (project, name) => readFileSync(join(project.home, name), 'utf8').trimEnd().split('\n');
const LINK = 'test -e node_modules || ln -s "$LOOP_ROOT/node_modules" node_modules';

/** A loop in a project whose ignored node_modules has one dependency, and a link to a package of its own. */
async function nodeLoop(ids, runtime, { fields, files } = {}) {
  const project = await committedLoop(ids, runtime, {
    fields,
    files: {
      '.gitignore': 'node_modules\nbuild/\n.env*\n',
      'packages/core/index.js': 'core',
      'node_modules/dep/index.js': 'old',
      ...files,
    },
  });
  await project.sh('ln -s ../packages/core node_modules/core');
  return project;
}

test('copy takes what its globs name, and none of it lands', async () => {
  const copy = ['node_modules', '!node_modules/.cache', 'build/**/*.so', '.env*', '!.env.live', 'absent'];
  const wanted = ['.env', 'build/deep/a.so', 'node_modules/dep/index.js', 'packages/core/node_modules/b', 'seed.db'];
  const others = ['.env.live', 'build/deep/a.o', 'node_modules/.cache/c', 'untracked'];
  const worker = `git ls-files --others >~/seen; git add -Af; ${FIX}`;
  const project = await nodeLoop(['a'], { copy: [...copy, '*.db'], worker });
  for (const name of [...wanted, ...others]) project.write(name, '');
  expect((await project.run()).exitCode).toBe(0);
  expect(notes(project, 'seen')).toEqual([...wanted, 'node_modules/core'].sort());
  expect(await project.sh('git show --format= --name-status')).toBe('D\ttodo/a');
});

test('links and launchers in a copy lead into the checkout, and what led elsewhere still does', async () => {
  const worker = `cd node_modules; { cd ..; pwd -P; cd node_modules; realpath core absolute outside; } >~/seen; cp .bin/tool ~; cd ..; ${FIX}`;
  const project = await nodeLoop(['a'], { copy: 'node_modules', worker });
  await project.sh('ln -s "$PWD/packages/core" node_modules/absolute; ln -s ../../home node_modules/outside');
  const launcher = (top) => Buffer.from(`#!${top}/bin/sh\n# caf\xe9 ${project.dir}-other\n`, 'latin1');
  project.write('node_modules/.bin/tool', launcher(project.dir));
  expect((await project.run()).exitCode).toBe(0);
  const [top, ...targets] = notes(project, 'seen');
  expect(targets).toEqual([`${top}/packages/core`, `${top}/packages/core`, project.home]);
  expect(readFileSync(join(project.home, 'tool'))).toEqual(launcher(top));
});

test.each([
  ['copy', { copy: 'node_modules' }],
  ['a copy of each package', { copy: 'node_modules/*' }],
  ['a link', { setup: LINK }],
  ['a link to each package', { setup: 'mkdir node_modules; ln -s "$LOOP_ROOT"/node_modules/* node_modules' }],
  ['a link by another name', { setup: 'ln -s "$LOOP_ROOT/node_modules" deps; ln -s deps/dep dep' }],
  ['hard links', { setup: 'cp -al "$LOOP_ROOT/node_modules" .' }],
])("with dependencies from %s, a patch to one is no fix, and the user's stay as they were", async (_, runtime) => {
  const worker = `case $LOOP_TARGET_ID in
    patch) echo new >node_modules/dep/index.js ;;
    reinstall) rm -r node_modules/*; mkdir node_modules/dep; echo new >node_modules/dep/index.js ;;
    source) echo new >packages/core/index.js ;;
  esac`;
  const list =
    'grep -q new node_modules/dep/index.js || printf "patch\\nreinstall\\n"; grep -q new node_modules/core/index.js || echo source';
  const project = await nodeLoop([], { ...runtime, worker }, { fields: { target_discovery_command: list } });
  const { targets, stderr } = await project.run(['--max-rounds', '1']);
  expect(targets, stderr).toMatchObject({
    patch: { status: 'open', symptom: 'still present' },
    reinstall: { status: 'open', symptom: 'still present' },
    source: { status: 'resolved', by_loop: true },
  });
  expect(project.read('node_modules/dep/index.js')).toBe('old');
});

test("a link to node_modules also brings each package's own, above the loop's root too", async () => {
  const fields = { root: '../app', target_discovery_command: 'cat ../packages/core/node_modules/b && ls todo' };
  const files = {
    'app/todo/a': '',
    'app/todo/.keep': '',
    'app/node_modules/a': '',
    'packages/core/node_modules/b': '',
  };
  const project = await nodeLoop(
    [],
    { setup: LINK, worker: `test -e ../node_modules/dep && ${FIX}` },
    { fields, files },
  );
  expect((await project.run()).targets.a).toMatchObject({ status: 'resolved', by_loop: true });
});

test('a used checkout is put back as copy and setup left it, without running them again', async () => {
  const look = 'find . -path ./.git -prune -o -path ./todo -prune -o';
  const state = `{ ${look} -exec ls -dl {} + | awk '{ print $1, $9, $11 }'; ${look} -type f -exec cksum {} +; } | sort | cksum >>~/states`;
  const worker = `${state}; ${FIX}
    case $LOOP_TARGET_ID in
      a) printf new >node_modules/dep/index.js; echo more >>build/made; chmod 700 node_modules/dep; touch .env node_modules/x ;;
      b) rm -r node_modules build ;;
      c) rm -r node_modules; ln -s ~/elsewhere node_modules; rm build/made; mkdir build/made ;;
    esac`;
  const checks = [{ name: 'litters', run: `${state}; rm -r node_modules/dep; touch build/junk` }];
  const setup = 'test -e node_modules/dep && mkdir build && echo made >build/made && pwd >>~/setups';
  const project = await nodeLoop(['a', 'b', 'c', 'd'], { copy: 'node_modules', setup, worker, checks });
  await project.sh('mkdir ~/elsewhere; echo mine >~/elsewhere/file');
  expect((await project.run()).exitCode).toBe(0);
  const states = notes(project, 'states');
  expect(states).toEqual(Array(8).fill(states[0]));
  expect(notes(project, 'setups')).toHaveLength(2);
  expect(await project.sh('cat ~/elsewhere/*')).toBe('mine');
});

test('copy and setup run again once a lock file has changed, and a change that breaks setup is refused', async () => {
  const setup = '! grep -q broken package-lock.json && cp package-lock.json node_modules/installed';
  const worker = `cat node_modules/installed >>~/seen; ${FIX}; echo $LOOP_TARGET_ID >package-lock.json`;
  const verify = 'cmp package-lock.json node_modules/installed';
  const files = { 'package-lock.json': 'start\n' };
  const project = await nodeLoop(
    ['a', 'broken', 'c'],
    { copy: 'node_modules', setup, worker, verify, may_edit: 'package-lock.json' },
    { files },
  );
  const { targets } = await project.run(['--max-rounds', '1']);
  expect(notes(project, 'seen')).toEqual(['start', 'a', 'a']);
  expect(targets.broken).toMatchObject({ status: 'open', symptom: 'broke the set-up' });
  expect(await project.subjects()).toEqual(['todo: fix a', 'todo: fix c']);
});

test.each([
  ['copy', { copy: '.venv' }],
  [
    'setup',
    { setup: 'test -z "$VIRTUAL_ENV" && mkdir -p .venv/bin && cp -p "$LOOP_ROOT/.venv/bin/pip" .venv/bin && pip' },
  ],
])("an active virtualenv is the checkout's own, when it comes from %s", async (_, runtime) => {
  const worker = `pip && test "$VIRTUAL_ENV" = "$PWD/.venv" && ${FIX}`;
  const files = { '.gitignore': '.venv\n', '.venv/bin/pip': '#!/bin/sh\ntouch "$0.used"\n' };
  const project = await committedLoop(['a'], { ...runtime, worker }, { files });
  const env = { VIRTUAL_ENV: project.path('.venv'), PATH: project.path('.venv/bin') + delimiter + project.env.PATH };
  expect((await project.run([], { env })).exitCode).toBe(0);
  expect(project.exists('.venv/bin/pip.used')).toBe(false);
});
