import { appendFileSync, rmSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { fakeCli, printing, recording, scriptedClaude } from '../../support/fake-agent.js';
import { FIX, report, todoLoop } from '../../support/loops.js';
import { ANSWERS, createProject, until } from '../../support/project.js';
import { committedLoop } from '../../support/repository.js';
import { mixedNight, paste, reportOf, runsOf } from '../../support/scenes.js';

const outcomesOf = ({ targets }, id) => targets.find((each) => each.id === id).attempts.map(({ outcome }) => outcome);
const kindsOf = ({ needs_person }) => needs_person.map(({ kind, target }) => [kind, target]);

test('a night is told from its journal, and the idle run after it still tells of it', async () => {
  const project = await mixedNight();
  const night = await reportOf(project);
  expect(night.needs_person).toMatchObject([
    { target: 'legal', kind: 'blocked', why: 'It needs a signature.' },
    { target: 'hard', kind: 'stuck', why: 'It failed 3 times: tests fail', log: { tail: 'try 3\ntests fail' } },
  ]);
  expect(night.fixed.map(({ id }) => id)).toEqual(['easy', 'slow']);
  expect(night.went_away).toEqual(['fluke']);
  expect(night.open_by_round.map(Object.values)).toEqual([
    [0, 5, 0],
    [1, 2, 2],
    [2, 1, 1],
    [3, 0, 2],
  ]);
  expect(night.failures).toEqual([
    { symptom: 'tests fail', outcome: 'failed', count: 4, in_earlier_runs: 0, targets: ['hard', 'slow'] },
  ]);
  expect(outcomesOf(night, 'slow')).toEqual(['failed', 'resolved']);
  expect(night.run).toMatchObject({ state: 'finished', exit: 3, rounds: 3, attempts: 8, cost_usd: null });

  await project.run();
  const morning = await reportOf(project);
  expect(morning).toMatchObject({ run: { attempts: 0 }, fixed: [], earlier_runs: [night.run] });
  expect(morning.fixed_earlier).toEqual(night.fixed.toReversed());
  expect(morning.needs_person).toEqual(night.needs_person);
  expect(morning.failures).toMatchObject([{ symptom: 'tests fail', count: 3, in_earlier_runs: 3 }]);
  expect(await reportOf(project, '--run', night.run.id)).toEqual({
    ...night,
    generated_at: expect.any(String),
    later_runs: [morning.run.id],
  });

  rmSync(project.path(`.loop/todo/runs/${night.run.id}/logs`), { recursive: true });
  expect((await reportOf(project)).needs_person[1].log).toEqual({ path: night.needs_person[1].log.path, kept: false });
});

test('a fix that came undone is no longer told as one', async () => {
  const project = todoLoop(['a', 'b'], { worker: FIX });
  await project.run();
  project.write('todo/a', '');
  await project.run(['--worker', 'true', '--max-rounds', '1']);
  const { fixed_earlier, next } = await reportOf(project);
  expect(fixed_earlier.map(({ id }) => id)).toEqual(['b']);
  expect(next).toEqual([{ purpose: 'Work on what is left', command: 'create-loop run todo --worker true' }]);
});

test("a later run's verdict reaches the attempt that waited for it", async () => {
  const project = todoLoop(['a'], { worker: `${FIX}; touch checking`, pending: 'test -e checking', max_rounds: 1 });
  await project.run();
  expect(outcomesOf(await reportOf(project), 'a')).toEqual(['waiting']);
  rmSync(project.path('checking'));
  await project.run();
  const later = await reportOf(project);
  expect(outcomesOf(later, 'a')).toEqual(['resolved']);
  expect(later.fixed).toMatchObject([{ id: 'a' }]);
});

test('commits, kept patches, cost and findings', async () => {
  const runtime = { agent: 'claude', protect: ['rules'], max_attempts: 1 };
  const project = await committedLoop(['a', 'b'], runtime, { files: { rules: '' } });
  scriptedClaude(project, `[ "$LOOP_TARGET_ID" = a ] || echo off >rules; ${FIX}`, { cost: 0.25, text: 'It is odd.' });
  await project.run();
  const { fixed, needs_person, run } = await reportOf(project);
  expect(fixed).toMatchObject([{ id: 'a', commit: await project.sh('git rev-parse HEAD') }]);
  expect(project.read(needs_person[0].patch)).toContain('+off');
  expect(run).toMatchObject({ cost_usd: 0.5, input_tokens: 200, output_tokens: 40 });

  await project.run(['--diagnose']);
  const diagnosis = await reportOf(project);
  expect(diagnosis).toMatchObject({ run: { kind: 'diagnostic' }, open_by_round: [], fixed_earlier: fixed });
  expect(diagnosis.needs_person).toEqual([{ ...needs_person[0], findings: 'It is odd.' }]);
});

test('a failed login comes before any target', async () => {
  const project = todoLoop(['a', 'b'], { agent: 'pi' });
  project.write('.loop/todo/ledger.jsonl', '{"target": "a", "outcome": "blocked", "reason": "Ask legal."}\n');
  fakeCli(project, 'pi', printing(recording('pi-401')));
  await project.run();
  const found = await reportOf(project);
  expect(kindsOf(found)).toEqual([
    ['halted', null],
    ['blocked', 'a'],
  ]);
  expect(found.needs_person[0].why).toContain('pi could not log in');
  expect((await paste(project, found.needs_person[1].commands[0].command)).stdout).toContain('Ask legal.');
});

test('once a person has answered, the run that asked is no trouble, and the next step is to run again', async () => {
  const project = todoLoop(['a'], { worker: report({ outcome: 'blocked', reason: 'Ask.' }) });
  await project.run();
  await project.cli(['reset', 'todo', 'a']);
  expect(await reportOf(project)).toMatchObject({ needs_person: [], next: [{ command: 'create-loop run todo' }] });
});

test('a failed discovery is not an empty list', async () => {
  const project = todoLoop([], { worker: FIX }, { target_discovery_command: 'echo no route >&2; exit 7' });
  await project.run();
  const { stdout } = await project.cli(['report']);
  expect(stdout.split('\n')[1]).toBe('The run failed.');
  expect(stdout).toContain('no route');
});

test('a run that is going, then paused, then killed with its last line torn', async () => {
  const worker = `[ "$LOOP_TARGET_ID" = a ] || [ -e go ] || { echo thinking; sleep 60; }; ${FIX}`;
  const project = todoLoop(['a', 'b'], { worker });
  const running = project.cli(['run']);
  onTestFinished(() => running.kill('SIGKILL'));
  await until(
    () => project.exists('.loop/todo/runs') && project.exists(`.loop/todo/runs/${runsOf(project)[0]}/logs/2.log`),
  );
  const going = await reportOf(project);
  expect(going).toMatchObject({ run: { state: 'running', exit: null }, needs_person: [], fixed: [] });
  expect(going.open_by_round).toEqual([{ round: 0, open: 2, needs_person: 0 }]);
  expect(going.targets.map(({ attempts }) => attempts[0])).toMatchObject([
    { outcome: 'unjudged' },
    { outcome: 'running', duration_ms: null, log: { tail: 'thinking' } },
  ]);
  await project.cli(['pause']);
  expect(kindsOf(await reportOf(project))).toEqual([['paused', null]]);

  running.kill('SIGKILL');
  await running;
  appendFileSync(project.path(`.loop/todo/runs/${going.run.id}/journal.jsonl`), '{"at":17,"type":"attempt_fin');
  const crashed = await reportOf(project);
  expect(crashed.run.state).toBe('crashed');
  expect(outcomesOf(crashed, 'b')).toEqual(['interrupted']);

  project.write('go', '');
  await paste(project, crashed.needs_person[0].commands[0].command);
  const resumed = await reportOf(project);
  expect(resumed).toMatchObject({ run: { id: going.run.id, exit: 0, counts: { fixed: 2 } }, needs_person: [] });
  expect(resumed.targets[1].attempts).toMatchObject([{ duration_ms: null }, { outcome: 'resolved' }]);
});

test("commands carry the spec's path, the write mode and another ledger", async () => {
  const worker = `[ "$LOOP_TARGET_ID" = b ] || ${report({ outcome: 'blocked', reason: 'Ask.' })}`;
  const spec = { ...ANSWERS, root: '..', write_mode: 'choose_each_run', runtime: { worker, max_rounds: 1 } };
  const project = createProject({ 'todo/-a': '', 'todo/b': '', 'my jobs/x.yaml': JSON.stringify(spec) });
  await project.cli(['run', 'my jobs/x.yaml', '--write-mode', 'worker_owned_writes', '--state-file', 'my ledger']);
  const { needs_person, next } = await reportOf(project, 'my jobs/x.yaml');
  const [logs, reset] = needs_person[0].commands;
  expect((await paste(project, logs.command)).stdout).toContain('-a: blocked');
  expect((await paste(project, reset.command)).stdout).toBe('-a has a new start.');
  expect((await paste(project, next[0].command)).exitCode).toBe(4);
  expect(project.lines('my ledger').map((line) => JSON.parse(line).outcome)).toEqual([
    'blocked',
    'failed',
    'reset',
    'blocked',
    'failed',
  ]);
});

test('no reset is offered for a blocker that would only block it again', async () => {
  const fields = { write_mode: 'diagnostic_only', human_only_blockers: [{ reason: 'Frozen.', when: 'true' }] };
  const project = todoLoop(['a'], {}, fields);
  await project.run();
  const { commands } = (await reportOf(project)).needs_person[0];
  expect(commands.map(({ command }) => command)).toEqual(['create-loop check todo --target a', 'create-loop run todo']);
});

test('a run that died before its first line was cut short', async () => {
  const project = todoLoop(['a']);
  project.write('.loop/todo/runs/20260102T030405000Z/journal.jsonl', '{"at":17');
  const found = await reportOf(project);
  expect(found.run).toMatchObject({ state: 'crashed', started_at: null });
  expect(kindsOf(found)).toEqual([['cut short', null]]);
});

test('a repeat has iterations, and none of the repeat before it', async () => {
  const project = createProject();
  await project.cli(['repeat', '1', 'Old', '--worker', 'cat']);
  await project.cli(['repeat', '2', 'Tidy up', '--worker', 'cat']);
  const found = await reportOf(project);
  expect(found).toMatchObject({ goal: 'Tidy up', run: { kind: 'repeat' }, fixed_earlier: [], open_by_round: [] });
  expect(found.targets[0].attempts).toMatchObject([{ outcome: 'finished', log: { tail: 'Tidy up' } }]);
  expect((await project.cli(['report'])).stdout).toContain('2 iterations done.');
});
