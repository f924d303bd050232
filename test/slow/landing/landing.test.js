import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FIX, report, todoLoop } from '../../support/loops.js';
import { until } from '../../support/project.js';
import { committedLoop } from '../../support/repository.js';

/** Workers run in checkouts, so they keep their notes in HOME. */
const notes = (project, name) => readFileSync(join(project.home, name), 'utf8').trimEnd().split('\n');
const MEET = 'touch ~/here-$LOOP_TARGET_ID; until [ -e ~/here-a ] && [ -e ~/here-b ]; do sleep 0.05; done';

test('one commit a target lands; setup runs once a checkout, and what it makes stays out of the commits', async () => {
  const worker = `test -e tools/ready && test ! -e junk && ${FIX} && git commit -qam "the worker's own"`;
  const project = await committedLoop(['a', 'b', 'c'], {
    worker,
    setup: 'mkdir tools; touch tools/ready; pwd >>~/setups',
  });
  project.write('untracked', 'mine');
  const { exitCode, targets } = await project.run();
  expect(exitCode).toBe(0);
  expect(await project.subjects()).toEqual(['todo: fix a', 'todo: fix b', 'todo: fix c']);
  expect(await project.sh('git show --format= --name-status')).toBe('D\ttodo/c');
  expect(targets.c.commit).toBe(await project.sh('git rev-parse main'));
  expect(notes(project, 'setups')).toEqual(Array(2).fill(expect.not.stringContaining(project.dir)));
  expect([await project.dirt(), await project.worktrees()]).toEqual(['?? untracked', 0]);
});

test.each([
  ['edits a protected file', { protect: ['*.cfg'] }, `${FIX}; echo off >deep/lint.cfg`, 'protected file changed'],
  ['moves a protected folder', { protect: ['deep/'] }, `${FIX}; git mv deep other`, 'protected file changed'],
  ["edits the loop's spec", {}, `${FIX}; echo >>loops/todo.loop.yaml`, 'protected file changed'],
  ['fails a check', { checks: [{ name: 'no', run: 'false' }] }, FIX, 'check "no" failed'],
  ['fails verify', { verify: 'test ! -e oops' }, `${FIX}; touch oops`, 'verify failed'],
  ['leaves its target listed', {}, 'touch other', 'still present'],
  ['breaks discovery', { may_edit: ['.keep'] }, 'rm -r todo', 'broke discovery'],
  ['breaks the local proxy', {}, `${FIX}; touch broken`, 'the tests failed'],
  ['is disowned by its worker', {}, `${FIX}; ${report({ outcome: 'failed', symptom: 'unsure' })}`, 'unsure'],
])('a change that %s is refused, and kept as a patch', async (_, runtime, worker, symptom) => {
  const options = { fields: { local_proxy_command: 'test ! -e broken' }, files: { 'deep/lint.cfg': 'on' } };
  const project = await committedLoop(['a'], { ...runtime, worker }, options);
  const { targets } = await project.run(['--max-rounds', '1']);
  expect(targets.a).toMatchObject({ status: 'open', symptom });
  expect([await project.subjects(), await project.dirt()]).toEqual([[], '']);
  await project.sh(`git apply ${targets.a.patch}`);
  expect(await project.dirt()).not.toBe('');
});

test('exit 1 from the worker holds nothing back', async () => {
  const project = await committedLoop(['a'], { worker: `${FIX}; exit 1` });
  expect((await project.run()).exitCode).toBe(0);
});

test("checks get the matching files; a refusal's reason and last 40 lines reach the next attempt; waive skips one", async () => {
  const checks = [
    { name: 'python', run: 'touch ~/ran', paths: '**/*.py' },
    { name: 'size', run: 'echo "$LOOP_CHANGED_FILES" >~/files; seq 100; false', paths: ['*.{js,ts}', '!vendor'] },
  ];
  const worker = `${FIX}; cp "$LOOP_EVIDENCE_FILE" ~/seen; mkdir src vendor; touch "src/it's é.js" top.ts vendor/x.js`;
  const project = await committedLoop(['a'], { worker, checks });
  await project.run(['--max-rounds', '2']);
  expect(notes(project, 'files')).toEqual(["src/it's é.js", 'top.ts']);
  expect(readdirSync(project.home)).not.toContain('ran');
  expect(notes(project, 'seen').join('\n')).toMatch(
    /Reason: The change was refused: check "size" exited 1\.\n61\n.*\n100$/s,
  );

  expect((await project.cli(['waive', 'todo', 'a', 'sise', '--why', 'x'])).stderr).toContain('Did you mean "size"?');
  await project.cli(['waive', 'todo', 'a', 'size', '--why', 'It is generated.']);
  expect((await project.run()).exitCode).toBe(0);
  expect(project.ledger().find(({ outcome }) => outcome === 'waived')).toMatchObject({
    check: 'size',
    reason: 'It is generated.',
  });
  expect(await project.sh('git log -1 --format=%B')).toContain('Loop-Waived: size');
});

test('two changes that pass apart and fail together do not both land', async () => {
  const checks = [{ name: 'one', run: '[ "$(ls new-* | wc -l)" -eq 1 ]' }];
  const project = await committedLoop(['a', 'b'], {
    worker: `${MEET}; ${FIX}; touch new-$LOOP_TARGET_ID`,
    checks,
    parallel: 2,
  });
  const { report } = await project.run(['--max-rounds', '1']);
  expect(report.targets.map(({ status }) => status).sort()).toEqual(['open', 'resolved']);
  expect(await project.subjects()).toHaveLength(1);
});

test('a conflict is retried from the new tip, uncharged', async () => {
  const worker = `${MEET}; ${FIX}; echo $LOOP_TARGET_ID >>log`;
  const project = await committedLoop(['a', 'b'], { worker, parallel: 2 }, { files: { log: '' } });
  expect((await project.run(['--max-rounds', '1'])).exitCode).toBe(0);
  expect(project.lines('log').sort()).toEqual(['a', 'b']);
  expect(project.ledger().map(({ outcome }) => outcome)).toEqual(['resolved', 'resolved']);
});

test('a second conflict is charged', async () => {
  const person = 'cd ~/../project && echo theirs >>log && git commit -qam theirs';
  const project = await committedLoop(['a'], { worker: `${FIX}; echo mine >>log; ${person}` }, { files: { log: '' } });
  expect((await project.run(['--max-rounds', '1'])).targets.a.symptom).toBe('landing conflict');
  expect(await project.subjects()).toEqual(['theirs', 'theirs']);
});

test('a dirty tree is refused at the start, and nothing is written; a tracked trail is no obstacle', async () => {
  const project = await committedLoop(['a'], { worker: FIX }, { files: { '.audit/todo.tsv': '', notes: '' } });
  await project.sh('echo x >>notes; echo x >>.audit/todo.tsv');
  const { exitCode, stderr } = await project.run();
  expect([exitCode, project.exists('.loop')]).toEqual([2, false]);
  expect(stderr).toContain('uncommitted changes:\n  notes\nCommit or stash');
  await project.sh('git checkout notes');
  expect((await project.run()).exitCode).toBe(0);
  expect((await todoLoop(['a'], { worker: FIX, isolation: 'worktree' }).run()).stderr).toContain(
    'needs a git repository',
  );
});

test('work that a person starts during the run is never overwritten', async () => {
  const worker = `${FIX}; echo mine >notes; echo theirs >~/../project/notes`;
  const project = await committedLoop(['a'], { worker }, { files: { notes: '' } });
  expect((await project.run()).targets.a).toMatchObject({ status: 'blocked', patch: expect.any(String) });
  expect([project.read('notes'), await project.subjects()]).toEqual(['theirs\n', []]);
});

test.each([
  ['lists nothing', 'test ! -e tools || ls todo', undefined, 'Only in the project, 1 target'],
  ['cannot discover', './tools', undefined, 'copy: [tools]'],
  ['fails its setup', 'ls todo', 'echo no network; false', 'no network'],
])('a clean checkout that %s is no fix, and ends the run', async (_, target_discovery_command, setup, message) => {
  const files = { '.gitignore': 'tools', tools: '#!/bin/sh\nls todo' };
  const project = await committedLoop(['a'], { worker: FIX, setup }, { fields: { target_discovery_command }, files });
  const { exitCode, stderr } = await project.run();
  expect(stderr).toContain(message);
  expect([exitCode, project.outcomes('a'), await project.worktrees()]).toEqual([1, [], 0]);
});

test('no discovery gets LOOP_TARGET_ID, and a root below the top of the repository works', async () => {
  const project = todoLoop(
    ['a'],
    { worker: FIX, isolation: 'worktree' },
    { target_discovery_command: 'echo "[$LOOP_TARGET_ID]" >>~/ids; ls todo' },
  );
  await project.sh('cd .. && git init -q && git add project && git commit -qm start');
  expect((await project.run()).exitCode).toBe(0);
  expect(new Set(notes(project, 'ids'))).toEqual(new Set(['[]']));
});

test.each(['read-tree --reset', 'diff-files', '--aggressive', 'fetch', 'merge --ff-only'])(
  'kill -9 at git %s leaves the branch whole and no worktree',
  async (moment) => {
    const project = await committedLoop(['a', 'b'], { worker: `${MEET}; ${FIX}`, parallel: 2 });
    const realGit = await project.sh('command -v git');
    project.write('../bin/git', `#!/bin/sh\ncase "$*" in *"${moment}"*) kill -9 $PPID;; esac\nexec ${realGit} "$@"`);
    const killed = await project.cli(['run'], { env: { PATH: `${project.path('../bin')}:${process.env.PATH}` } });
    expect(killed.signal).toBe('SIGKILL');
    await until(async () => (await project.worktrees()) === 0 && (await project.dirt()) === '');

    expect((await project.run()).exitCode).toBe(0);
    expect((await project.subjects()).sort()).toEqual(['todo: fix a', 'todo: fix b']);
    expect([await project.dirt(), await project.worktrees()]).toEqual(['', 0]);
  },
);

test('scratch lands nothing, minds no dirty checkout, and serves a worker that pushes', async () => {
  const worker =
    'git checkout -q "$LOOP_TARGET_ID" && touch fixed && git add fixed && git commit -qm fix && git push -q origin HEAD';
  const target_discovery_command =
    'for pr in one two; do git -C ~/origin cat-file -e $pr:fixed 2>/dev/null || echo $pr; done';
  const project = await committedLoop(
    [],
    { worker, isolation: 'scratch' },
    { fields: { target_discovery_command }, files: { notes: '' } },
  );
  await project.sh(
    'git init -q --bare ~/origin; git remote add origin ~/origin; git push -q origin main:one main:two; echo x >notes',
  );
  expect((await project.run()).report).toMatchObject({ exit: 0, attempts: 2 });
  expect([await project.subjects(), await project.dirt(), await project.worktrees()]).toEqual([[], ' M notes', 0]);
});

test.each([
  ['a protected file', 'echo off >lint.cfg; rm todo/*'],
  ['a new file that matches', 'touch todo/.more.cfg'],
  ["the loop's spec", 'echo >>loops/todo.loop.yaml'],
])('without isolation, a change to %s ends the run, and nothing is called resolved', async (_, worker) => {
  const project = todoLoop(['a', 'b'], { worker, protect: '*.cfg' });
  project.write('lint.cfg', 'on');
  const { exitCode, report } = await project.run();
  expect([exitCode, report.attempts, report.targets.map(({ status }) => status)]).toEqual([3, 1, ['waiting', 'open']]);
  expect(report.reason).toContain('A protected file changed during the attempt on a');
});

test('git clean on a loop that is not committed yet is no such change', async () => {
  const project = todoLoop(['a'], { worker: 'git clean -fdxq; echo broken; false' });
  await project.sh('git init -q && git add todo && git commit -qm start');
  expect((await project.run()).targets.a).toMatchObject({ status: 'stuck', attempts: 3 });
  expect(project.exists('loops/todo.loop.yaml')).toBe(true);
});

test('check --changes previews the checks on the working tree', async () => {
  const checks = [
    { name: 'syntax', run: 'echo "$LOOP_CHANGED_FILES" | xargs -n 1 node --check', paths: '*.js' },
    { name: 'docs', run: 'false', paths: 'docs' },
  ];
  const project = await committedLoop(['a'], { checks, protect: 'old.js' }, { files: { 'old.js': '' } });
  await project.sh('echo 1 >old.js; echo 2 >new.js');
  const { exitCode, stdout } = await project.cli(['check', '--changes', '--json']);
  expect([exitCode, JSON.parse(stdout)]).toMatchObject([
    0,
    {
      protected_files: ['old.js'],
      checks: [{ status: 'passed', files: ['new.js', 'old.js'] }, { status: 'not_applicable' }],
    },
  ]);
  project.write('new.js', '(');
  expect(await project.cli(['check', '--changes'])).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('syntax: failed'),
  });
});
