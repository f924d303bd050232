// Every pair of settings does its job, or is refused by name.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createProject, until } from '../support/project.js';
import { committedLoop } from '../support/repository.js';
import { withTeam } from '../support/team.js';
import { installSdk, startTemporal } from '../support/temporal.js';
import { openTerminal } from '../support/terminal.js';

const ISOLATIONS = ['none', 'scratch'];
const DESTINATIONS = ['branch', 'pull_requests'];
const OTHERS = ['approve', 'batch', 'rungs', 'steps', 'watch', 'replan', 'takeover', 'format', 'verified', 'sandbox'];
/** Whatever a pair does not set is the usual: a clone for each attempt, and commits on the current branch. */
const SETTINGS = [...ISOLATIONS, ...DESTINATIONS, ...OTHERS, 'temporal'];

const PAIRS = SETTINGS.flatMap((one, at) => SETTINGS.slice(at + 1).map((other) => [one, other])).filter(
  (pair) => ![ISOLATIONS, DESTINATIONS].some((values) => pair.every((each) => values.includes(each))),
);

/** What cannot make sense, and what its refusal must say. */
const REFUSED = {
  'none branch': /runtime\.land.*isolation/s,
  'none pull_requests': /runtime\.land.*isolation/s,
  'none approve': /runtime\.approve.*isolation/s,
  'none sandbox': /sandbox.*isolation: none/s,
  'scratch branch': /runtime\.land.*isolation/s,
  'scratch pull_requests': /runtime\.land.*isolation/s,
  'scratch approve': /runtime\.approve.*isolation/s,
  'scratch takeover': /isolation: scratch.*your work/s,
};

/** A scratch worker's edits go with its checkout, so there a mark in $WORLD is the fix. */
const SCRIPTS = {
  'open.sh': '#!/bin/bash\ngrep -q BAD "$1" && [ ! -e "$WORLD/fixed-${1#*/}" ]',
  'list.sh': '#!/bin/bash\nfor file in src/*; do if ./open.sh "$file"; then echo "$file"; fi; done',
  'fix.sh': `#!/bin/bash
who=$1; shift
echo "$who $*" >>"$WORLD/work"
until [ -e "$WORLD/go" ]; do sleep 0.05; done
for file; do sed -i s/BAD/good/ "$file"; [ -z "$ELSEWHERE" ] || touch "$WORLD/fixed-\${file#*/}"; done`,
};

function workersFor(has, who) {
  const command = has('batch') ? `xargs -0 ./fix.sh ${who} <"$LOOP_BATCH_IDS"` : `./fix.sh ${who} "$LOOP_TARGET_ID"`;
  const worker = has('steps') ? { steps: [{ run: 'true' }, { run: command }] } : { worker: command };
  const idle = { worker: 'echo "idle $LOOP_TARGET_ID" >>"$WORLD/work"' };
  return [...(has('rungs') ? [idle] : []), { ...worker, ...(has('batch') && { batch: 'all' }) }];
}

async function projectFor(has) {
  const list = has('verified') ? 'ls src/*' : './list.sh';
  const fields = {
    target_discovery_command: has('format') ? { run: `${list} | sed 's/$/:1: is bad [bad]/'`, format: 'gnu' } : list,
    target_identity_key: has('format') ? 'file' : 'line',
    local_proxy_command: has('scratch') ? 'none' : 'test -e src/a',
  };
  const world = createProject().dir;
  const runtime = {
    isolation: ISOLATIONS.find(has) ?? 'worktree',
    land: DESTINATIONS.filter(has).map((to) => ({ to }))[0],
    approve: has('approve') || undefined,
    workers: workersFor(has, 'first'),
    interval: '20ms',
    sandbox: has('sandbox') ? 'required' : 'none',
    writable: has('sandbox') ? [world] : undefined,
    ...(has('verified') && { done_when: 'verified', verify: '! ./open.sh "$LOOP_TARGET_ID"' }),
  };
  const files = { ...SCRIPTS, '.gitignore': 'node_modules\n', 'src/a': 'one\nBAD\n', 'src/b': 'two\nBAD\n' };
  const project = await committedLoop([], runtime, { fields, files });
  Object.assign(project.env, { WORLD: world, ELSEWHERE: has('scratch') ? 'yes' : '' });
  project.work = async () => (await project.sh('cat "$WORLD/work" 2>/dev/null || true')).split('\n').filter(Boolean);
  project.letWorkersGo = () => writeFileSync(join(world, 'go'), '');
  return project;
}

/** How many files are mended in each place that a change can reach. */
async function mended(project, team) {
  const inside = (ref) => `git grep -l good ${ref} -- src 2>/dev/null || true`;
  const count = (text) => new Set(text.match(/src\/\w|fixed-\w/g)).size;
  return {
    folder: count(await project.sh('grep -l good src/* || true')),
    current: count(await project.sh(inside('HEAD'))),
    branch: count(await project.sh(inside('loop/todo'))),
    pull_requests: count((team?.open() ?? []).map(({ head }) => team.origin(inside(head.ref))).join()),
    elsewhere: count(await project.sh('ls "$WORLD"')),
  };
}

const NOWHERE = { folder: 0, current: 0, branch: 0, pull_requests: 0, elsewhere: 0 };

function whereItBelongs(has) {
  const place = has('none') ? 'folder' : has('scratch') ? 'elsewhere' : DESTINATIONS.find(has);
  return { ...NOWHERE, ...(place ? { [place]: 2 } : { folder: 2, current: 2 }) };
}

let temporal;
beforeAll(async () => {
  const home = join(createProject().dir, 'temporal');
  mkdirSync(home);
  temporal = await startTemporal(home);
});
afterAll(() => temporal.kill());

/** Starts a command that is ended with the test. */
function start(project, args, { onTestFinished }) {
  const child = project.cli(args);
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await child;
  });
  return child;
}

async function takeOver(project, context) {
  project.write('../person.sh', '#!/bin/sh\nsed -i s/BAD/good/ src/a');
  const env = { SHELL: project.path('../person.sh'), USER: 'ada' };
  const terminal = await openTerminal(project, ['takeover', 'todo', 'src/a'], { env, columns: 200, context });
  return { exitCode: await terminal.exitCode(), stderr: await terminal.screen() };
}

test.for(PAIRS)('%s with %s', async (pair, context) => {
  const has = (setting) => pair.includes(setting);
  const project = await projectFor(has);
  const team = has('pull_requests') ? await withTeam(project) : undefined;
  const fleet = has('temporal') ? ['--temporal', temporal.address, '--task-queue', pair.join('-')] : [];
  const args = ['run', ...fleet, ...(has('watch') ? ['--watch'] : [])];
  if (has('temporal')) installSdk(project.dir);
  if (has('temporal') && !team)
    await project.sh('git init -q --bare ~/origin.git && git remote add origin ~/origin.git');

  const refusal = REFUSED[pair.join(' ')];
  if (refusal) {
    const result = await (has('scratch') && has('takeover') ? takeOver(project, context) : project.cli(args));
    expect(result).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(refusal) });
    expect([await project.work(), await mended(project, team)]).toEqual([[], NOWHERE]);
    return;
  }

  if (has('takeover')) {
    const { exitCode, stderr } = await takeOver(project, context);
    expect(exitCode, stderr).toBe(has('pull_requests') ? 4 : 0);
    expect(project.ledger()).toContainEqual(expect.objectContaining({ target: 'src/a', by_person: 'ada' }));
  }
  if (has('temporal')) start(project, ['worker', ...fleet], context);
  const before = await mended(project, team);
  let run = start(project, args, context);
  const isReplanned = has('replan') && !has('temporal');
  if (has('replan')) {
    await until(async () => (await project.work()).some((line) => line.startsWith('first')));
    project.configure({ workers: workersFor(has, 'second') });
    const { exitCode, all } = await project.cli(['replan']);
    expect([exitCode === 0, all]).toEqual([
      isReplanned,
      expect.stringContaining(isReplanned ? 'Replanned' : 'Workers keep their own spec'),
    ]);
  }
  project.letWorkersGo();

  const byWorkers = has('takeover') ? ['src/b'] : ['src/a', 'src/b'];
  if (has('approve')) {
    if (!has('watch')) expect(await run).toMatchObject({ exitCode: 3 });
    await until(() => byWorkers.every((id) => project.outcomes(id).includes('held')));
    expect(await mended(project, team)).toEqual(before);
    await project.cli(['approve', 'todo', '--all'], { reject: true });
    if (has('replan')) await project.sh('git commit -qam replanned');
    if (!has('watch')) run = start(project, args, context);
  }
  const expected = whereItBelongs(has);
  if (has('watch')) {
    await until(async () => JSON.stringify(await mended(project, team)) === JSON.stringify(expected));
    await project.cli(['stop'], { reject: true });
  }
  const { exitCode, stderr } = await run;
  expect(exitCode, stderr).toBe(has('pull_requests') ? 4 : 0);
  expect(await mended(project, team), stderr).toEqual(expected);

  // A replan takes effect at the next attempt, and a batch has only the one.
  const names = ['first', isReplanned ? 'second' : 'first'];
  const fixes = has('batch') ? [`first ${byWorkers.join(' ')}`] : byWorkers.map((id, at) => `${names[at]} ${id}`);
  expect(await project.work()).toEqual([...(has('rungs') ? byWorkers.map((id) => `idle ${id}`) : []), ...fixes]);
});
