import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { drop, findingsLoop, forEachFile } from '../../support/findings.js';
import { FIX, todoLoop } from '../../support/loops.js';
import { until } from '../../support/project.js';
import { committedLoop } from '../../support/repository.js';
import { reportOf, runsOf } from '../../support/scenes.js';

const ONCE = { fail_condition_rule: { threshold: 1 } };
const unlessHard = `test "$LOOP_TARGET_ID" != hard && ${FIX}`;

/** The terminal's, Markdown's and the page's text, each on one line. */
async function viewsOf(project, ...args) {
  const [terminal, markdown] = await Promise.all([
    project.cli(['report', ...args]),
    project.cli(['report', '--markdown', '--html', '../r.html', ...args]),
  ]);
  return [terminal.stdout, markdown.stdout, project.read('../r.html')].map((text) => text.replace(/\s+/g, ' '));
}

async function expectEveryViewToSay(project, ...texts) {
  for (const view of await viewsOf(project)) for (const text of texts) expect(view).toContain(text);
}

test('a held change needs a person until they answer, even after a run that left it out', async () => {
  const project = await committedLoop(['a', 'b'], { worker: FIX, approve: true });
  await project.run();
  await project.cli(['approve', 'todo', 'a']);
  await project.run(['--only', 'a']);
  await expectEveryViewToSay(project, '1 target needs a person. 1 fixed.', 'create-loop approve todo b');
  expect((await project.cli(['__complete', '--', 'approve', 'todo', ''])).stdout).toBe('a\nb');

  await project.cli(['approve', 'todo', 'b']);
  expect(await reportOf(project)).toMatchObject({ needs_person: [], standing: { needs_person: 0, to_do: 1 } });
});

test('an undone target is not shown with a log from before its fix', async () => {
  const project = await committedLoop(['a'], { worker: FIX, approve: true });
  for (const command of [['run'], ['approve', '--all'], ['run'], ['undo']]) await project.cli(command);
  const [need] = (await reportOf(project)).needs_person;
  expect([need.why, need.log]).toEqual(['A person has undone its change.', undefined]);
});

test('no view gives an all-clear after --only, a refusal or a failed discovery', async () => {
  const project = await committedLoop(
    ['a', 'b', 'c', 'hard'],
    { worker: unlessHard },
    { fields: { ...ONCE, target_discovery_command: 'test ! -e ~/down && ls todo' } },
  );
  await project.run(['--only', 'hard']);
  const { stderr, exitCode } = await project.run(['--only', 'a']);
  expect(exitCode).toBe(0);
  expect(stderr).toContain('This run covered 1 target. The loop has 3 more, and 1 of those needs a person.');
  expect(stderr).not.toContain('Nothing is left');
  await expectEveryViewToSay(
    project,
    '1 target needs a person. 1 fixed. 2 still to do. The run covered only 1 target.',
  );

  project.write('todo/b', 'edited');
  expect((await project.run()).exitCode).toBe(2);
  await expectEveryViewToSay(project, 'The last run could not start', 'uncommitted changes');
  expect((await project.cli(['status'])).stdout).toContain('uncommitted changes');

  await project.sh('git checkout -q todo; touch ~/down');
  await project.run();
  await expectEveryViewToSay(project, 'The run failed. 1 target needs a person, as last known.');
  const { history, needs_person } = await reportOf(project);
  expect(needs_person.map(({ kind }) => kind)).toEqual(['failed', 'stuck']);
  expect(history.map(({ ended, exit, targets_after }) => [ended, exit, targets_after])).toEqual([
    ['finished', 3, 4],
    ['finished', 0, 3],
    ['refused', 2, null],
    ['finished', 1, null],
  ]);
});

test.each([
  ['SIGKILL', 'last heard from at 20'],
  ['SIGTERM', 'exit 143'],
])('after %s, every figure counts what had landed, was refused, and was queued', async (signal, ending) => {
  const hang = 'test -e todo/d || { touch ~/reached; sleep 60; } #';
  const project = await committedLoop(['a', 'b', 'c', 'd'], {
    // The first three have left the queue before the last change joins it.
    worker: `test "$LOOP_TARGET_ID" != d || until [ -e ~/go ]; do sleep 0.05; done; ${FIX}`,
    checks: [
      { name: 'keeps-c', run: 'test -e todo/c #' },
      { name: 'hangs', run: hang },
    ],
  });
  const running = project.cli(['run']);
  const finished = () => project.sh('cat .loop/todo/runs/*/journal.jsonl | grep -c attempt_finished || true');
  await until(async () => Number(await finished()) === 3);
  await project.sh('touch ~/go');
  await until(() => project.exists('../home/reached'));
  running.kill(signal);
  const { stdout: summary } = await running;
  if (signal === 'SIGTERM') expect(summary).toMatch(/Fixed 2: a, b\nStill to do, 2:/);
  const headline = 'cut short. 2 fixed. 2 still to do';
  await expectEveryViewToSay(project, headline, 'shrinking: 4 → 2 targets', 'Queued for the judge', ending);
  expect((await project.cli(['status'])).stdout).toContain(headline);
  const { queue, targets, run } = await reportOf(project);
  expect(queue).toEqual([{ targets: ['d'] }]);
  expect(targets.slice(0, 2).map(({ attempts }) => attempts[0].outcome)).toEqual(['failed', 'interrupted']);
  expect(Object.values(run.time_split).every((ms) => ms > 0)).toBe(true);
});

test('a run that is stopped at once counts what has landed as fixed, and the next run does not count it again', async () => {
  const worker = `test "$LOOP_TARGET_ID" = a || test -e ~/go || sleep 60; ${FIX}`;
  const project = await committedLoop(['a', 'b'], { worker });
  const running = project.run();
  await until(async () => await project.sh('grep -h attempt_finished .loop/todo/runs/*/journal.jsonl || true'));
  await project.cli(['stop', '--now']);
  expect((await running).targets).toMatchObject({ a: { status: 'resolved', by_loop: true } });
  await expectEveryViewToSay(project, '1 fixed. 1 still to do');
  await project.sh('touch ~/go');
  await project.run();
  expect((await reportOf(project)).history.map(({ fixed_ids }) => fixed_ids)).toEqual([['a'], ['b']]);
});

test('with one loop no command needs its name, and a damaged journal does not hide that it is idle', async () => {
  const checks = [{ name: 'size', run: 'true' }];
  const project = await committedLoop(['a'], { worker: `echo hello; ${FIX}`, approve: true, checks });
  await project.run();
  for (const [words, said] of [
    ['logs a', 'hello'],
    ['reject todo --why no', "Give the target's id."],
    ['reject a --why no', 'Rejected: a'],
    ['waive a --why small', "Give the target's id, and then the name of the check."],
    ['waive a size --why small', '"size" is waived for a'],
    ['takeover a', 'it needs a terminal'],
    ['budget +1', 'not running'],
  ])
    expect((await project.cli(words.split(' '))).all).toContain(said);

  await project.sh(`echo '{"at": 1, "type": "listed"}' >>.loop/todo/runs/${runsOf(project)[0]}/journal.jsonl`);
  const { exitCode, stdout } = await project.cli(['status']);
  expect([exitCode, stdout]).toEqual([0, expect.stringMatching(/idle.*cannot be read.*has no "ids"/s)]);
});

test('totals outlive the pruning of runs, and the ledger stands in for a history that is not there', async () => {
  const project = todoLoop(['a', 'b', 'c'], { worker: FIX });
  for (const id of ['a', 'b']) await project.run(['--only', id]);
  for (const id of ['d', 'e', 'f']) project.write(`todo/${id}`, '');
  await project.run(['--limit', '1']);
  for (const run of runsOf(project).slice(0, 2)) rmSync(project.path(`.loop/todo/runs/${run}`), { recursive: true });
  await expectEveryViewToSay(
    project,
    '1 fixed. 2 fixed by earlier runs',
    'The backlog is steady: 3 → 3 targets over the last 3 runs.',
  );

  rmSync(project.path('.loop/todo/history.jsonl'));
  const { history, earlier_targets } = await reportOf(project);
  expect(history.map(({ ended, fixed_ids }) => [ended, ...fixed_ids])).toEqual([
    ['unknown', 'a'],
    ['unknown', 'b'],
    ['finished', 'c'],
  ]);
  expect(earlier_targets.map(({ id }) => id)).toEqual(['b', 'a']);
});

test('a fix and a refusal can be judged from the report, with yield by rung and by rule', async () => {
  const workers = [
    { worker: forEachFile(drop('x', '"$file"')), batch: 'all' },
    { worker: 'sed -i s/bad:y/crash/ "$LOOP_TARGET_ID"' },
  ];
  const project = await findingsLoop({ a: 'bad:x bad:x', b: 'bad:x', c: 'bad:y' }, { workers, guards: ['no_junk'] });
  await project.run();
  const { targets, needs_person, by_rung, by_rule } = await reportOf(project);
  const a = targets.find(({ id }) => id === 'src/a');
  expect(a.attempts).toMatchObject([
    {
      findings_before: 2,
      findings_after: 0,
      gates: ['settings', 'no_junk', 'discovery', 'tests'],
      change: { state: 'landed', files: ['src/a'], diff: expect.stringContaining('-bad:x\n-bad:x') },
    },
  ]);
  expect(a.commands.map(({ command }) => command)).toEqual([
    'create-loop diff todo src/a',
    'create-loop undo todo src/a',
  ]);
  expect(needs_person[0].change).toMatchObject({ state: 'refused', diff: expect.stringContaining('+crash') });
  const counts = (shares) => shares.map(({ name, helped, tried }) => `${name} ${helped}/${tried}`);
  expect([...counts(by_rung), ...counts(by_rule)]).toEqual(['rung 1 2/3', 'rung 2 0/1', 'x 2/2', 'y 0/2']);
});

test('a watching run adds rows as it goes, and starts its journal anew when that is large', async () => {
  const project = todoLoop(['a'], { worker: FIX, interval: '20ms' });
  const rows = () => project.lines('.loop/todo/history.jsonl').map((line) => JSON.parse(line));
  const running = project.cli(['run', '--watch']);
  await until(() => rows().length === 1);
  const [first] = runsOf(project);
  await project.sh(`head -c 5000000 /dev/zero | tr '\\0' ' ' >>.loop/todo/runs/${first}/journal.jsonl`);
  await until(() => runsOf(project).length === 2);
  project.write('todo/b', '');
  await until(() => rows().some(({ fixed_ids }) => fixed_ids.includes('b')));
  running.kill('SIGKILL');
  await running;

  project.write('todo/c', '');
  await project.run();
  expect(runsOf(project)).toHaveLength(2);
  expect(project.ledger().map(({ attempt }) => attempt.split('/')[1])).toEqual(['1', '2', '3']);
  expect((await reportOf(project)).history.flatMap(({ fixed_ids }) => fixed_ids)).toEqual(['a', 'b', 'c']);
});

test('--all covers every loop, with those that need a person first', async () => {
  const project = todoLoop(['hard'], { worker: unlessHard }, ONCE);
  await project.run();
  project.writeSpec({ loop_slug: 'other' });
  const names = async (command) =>
    JSON.parse((await project.cli([command, '--all', '--json'])).stdout).loops.map(({ loop }) => loop);
  expect([await names('status'), await names('report')]).toEqual([
    ['other', 'todo'],
    ['todo', 'other'],
  ]);
  for (const view of await viewsOf(project, '--all'))
    expect(view).toMatch(/1 target needs a person.*other.*has not run/);
  expect((await project.cli(['report', 'todo', '--all'])).exitCode).toBe(2);
});
