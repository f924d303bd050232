import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventTimes, forgetRuns, RUN, writeOneRoundLoop } from './attempts.js';
import { inScratch, median, printRatio, time } from './measure.js';
import { bytesUnder } from './scale.js';

const PACKAGES = [
  'eslint@9.39.5',
  'express@4.21.2',
  'jest@29.7.0',
  'lodash@4.17.21',
  'prettier@3.3.3',
  'webpack@5.97.1',
];
const RUNS = 5;

/** It notes when it starts, makes sure that its checkout is as new, and then spoils it. */
const workerIn = (project) => `set -e
  : >"${project}/../started-$LOOP_TARGET_ID"
  test -e node_modules/express/index.js; test ! -e node_modules/.cache; test ! -s index.js
  cmp node_modules/lodash/lodash.js "${project}/node_modules/lodash/lodash.js"
  rm -r node_modules/express; mkdir node_modules/.cache; echo patch >>node_modules/lodash/lodash.js; echo edit >index.js
  echo "$PWD" >"${project}/../folder-$LOOP_TARGET_ID"`;

function createProject(cwd) {
  mkdirSync(cwd);
  for (const [name, text] of [
    ['package.json', '{}'],
    ['.gitignore', 'node_modules'],
    ['index.js', ''],
  ])
    writeFileSync(join(cwd, name), text);
  time(['npm', 'install', '--ignore-scripts', '--no-audit', '--no-fund', ...PACKAGES], { cwd });
  // Under `scratch` nothing lands, so no clean checkout is made alongside the one that is timed.
  writeOneRoundLoop(cwd, 2, { isolation: 'scratch', copy: ['node_modules'], worker: workerIn(cwd) });
  const identity = ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.com', '-c', 'commit.gpgSign=false'];
  for (const args of [['init'], ['add', '-A'], [...identity, 'commit', '-m', 'Start']]) time(['git', ...args], { cwd });
}

/** From the start of an attempt to that of its worker: first in a new checkout, then in the same one put back. */
function timeCheckouts(folder, cwd) {
  forgetRuns(cwd);
  for (const id of [1, 2])
    for (const note of ['started', 'folder']) rmSync(join(folder, `${note}-${id}`), { force: true });
  time(RUN, { cwd });
  const [first, second] = [1, 2].map((id) => readFileSync(join(folder, `folder-${id}`), 'utf8'));
  if (first !== second) throw new Error('The second attempt did not reuse the checkout of the first.');
  const [made, putBack] = eventTimes(cwd, 'attempt_started').map(
    (at, index) => statSync(join(folder, `started-${index + 1}`)).mtimeMs - at,
  );
  return { made, putBack };
}

function timeCopy(folder, cwd) {
  const copy = join(folder, 'copy');
  const ms = time(['cp', '-a', 'node_modules', copy], { cwd });
  rmSync(copy, { recursive: true });
  return ms;
}

export default async function benchmarkCheckouts() {
  await inScratch((folder) => {
    const cwd = join(folder, 'project');
    createProject(cwd);
    const megabytes = Math.round(bytesUnder(join(cwd, 'node_modules')) / 1e6);
    const runs = Array.from({ length: RUNS }, () => ({ copy: timeCopy(folder, cwd), ...timeCheckouts(folder, cwd) }));
    const medianOf = (name) => median(runs.map((run) => run[name]));
    const peer = { peer: 'cp -a', peerValue: medianOf('copy') };
    printRatio({
      name: `a checkout with ${megabytes} MB of node_modules`,
      value: medianOf('made'),
      ...peer,
      atMost: 3,
    });
    printRatio({ name: 'putting a used one back', value: medianOf('putBack'), ...peer, atMost: 1 });
  });
}
