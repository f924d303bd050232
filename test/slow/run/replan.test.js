import { expect, test } from 'vitest';
import { scriptedClaude } from '../../support/fake-agent.js';
import { FIX, todoLoop } from '../../support/loops.js';
import { until } from '../../support/project.js';

const note = (word) => ({ id: word.split('-')[0], run: `echo ${word} | tee -a ran` });
const GATE = { id: 'gate', run: 'touch waiting; until [ -e go ]; do sleep 0.02; done' };
const plan = (second, last = 'three') => ({ steps: [note('one'), note(second), GATE, note(last), { run: FIX }] });

/** A run that has reached the gate. */
async function held(runtime, fields, args = []) {
  const project = todoLoop(['a'], runtime, fields);
  const run = project.cli(['run', ...args]);
  await until(() => project.exists('waiting'));
  project.finish = () => {
    project.write('go', '');
    return run;
  };
  project.crash = async () => {
    run.kill('SIGKILL');
    await run;
    project.write('go', '');
  };
  return project;
}

test('a live run keeps its frozen plan while the spec is edited', async () => {
  const project = await held(plan('two'));
  project.configure(plan('two', 'three-new'));
  expect((await project.cli(['replan', '--dry-run'])).stdout).toContain('No finished step would run again.');
  expect((await project.finish()).exitCode).toBe(0);
  expect(project.lines('ran')).toEqual(['one', 'two', 'three']);
});

test('replan shows the change, applies it at the next boundary, and keeps displaced results readable', async () => {
  const project = await held(plan('two'));
  expect((await project.cli(['replan'])).stdout).toContain('nothing to replan');
  project.configure(plan('two-new'));
  const { exitCode, stdout } = await project.cli(['replan']);
  expect(exitCode).toBe(0);
  expect(stdout).toContain('runtime.steps[1].run\n    - "echo two | tee -a ran"\n    + "echo two-new | tee -a ran"');
  expect(stdout).toContain('The change point is the step "two"');
  expect(stdout).toMatch(/would run again.*\n {2}a: two\n/);
  expect(project.lines('ran')).toEqual(['one', 'two']);

  expect((await project.finish()).exitCode).toBe(0);
  expect(project.lines('ran')).toEqual(['one', 'two', 'two-new', 'three']);
  expect((await project.cli(['logs'])).stdout).toMatch(/step two ok: two\n.*replanned.*step two ok: two-new/s);
});

test.each([
  ['--replan', ['one', 'two', 'three-new']],
  ['--keep-plan', ['one', 'two', 'three']],
])('an unfinished run with a changed spec exits 2 until %s', async (flag, ran) => {
  const project = await held(plan('two'));
  await project.crash();
  project.configure(plan('two', 'three-new'));
  const refused = await project.cli(['run']);
  expect(refused.exitCode).toBe(2);
  expect(refused.stderr).toMatch(/runtime\.steps\[3\]\.run.*--replan.*--keep-plan/s);
  expect((await project.cli(['run', flag])).exitCode).toBe(0);
  expect(project.lines('ran')).toEqual(ran);
});

test('replan works on a run that is not going, and says when there is none', async () => {
  const project = await held(plan('two'));
  await project.crash();
  project.configure(plan('two-new'));
  expect((await project.cli(['replan'])).stdout).toContain('Replanned.');
  expect((await project.cli(['run'])).exitCode).toBe(0);
  expect(project.lines('ran')).toEqual(['one', 'two', 'two-new', 'three']);
  expect((await project.cli(['replan'])).stdout).toContain('No run is under way');
});

const batch = (word, last = 'end') => ({
  steps: [{ id: 'batch', for_each: { in: [1, 2], do: [note(word), GATE] } }, note(last), { run: FIX }],
});

test('a change that reaches into a for_each under way is refused, and one after it is not', async () => {
  const project = await held(batch('item'));
  project.configure(batch('item-new'));
  const refused = await project.cli(['replan']);
  expect(refused.exitCode).toBe(2);
  expect(refused.stderr).toContain('reaches into the for_each "batch", which is under way for a');
  project.configure(batch('item', 'end-new'));
  expect((await project.cli(['replan'])).exitCode).toBe(0);
  await project.finish();
  expect(project.lines('ran')).toEqual(['item', 'item', 'end-new']);
});

test('a wider write mode, another identity and an invalid spec are refused, and the run goes on', async () => {
  const project = await held(plan('two'), { write_mode: 'choose_each_run' }, ['--write-mode', 'worker_owned_writes']);
  for (const [runtime, fields, words] of [
    [{}, { write_mode: 'worker_owned_writes' }, 'widens write_mode'],
    [{}, { target_identity_key: 'id' }, 'target_identity_key cannot change'],
    [{ steps: [{ run: 'x', on_fail: 'nowhere' }] }, {}, 'nowhere'],
  ]) {
    project.configure(runtime, fields);
    const { exitCode, stderr } = await project.cli(['replan']);
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining(words)]);
  }
  expect((await project.finish()).exitCode).toBe(0);
});

test('a prompt file is frozen with the spec', async () => {
  const project = todoLoop(['a'], { steps: [GATE, { agent: { name: 'claude', file: 'fix.md' } }, { run: FIX }] });
  project.write('fix.md', 'Old words');
  scriptedClaude(project, 'echo "$prompt" >>prompts');
  const run = project.cli(['run']);
  await until(() => project.exists('waiting'));
  run.kill('SIGKILL');
  await run;
  project.write('go', '');
  project.write('fix.md', 'New words');
  expect((await project.cli(['run'])).stderr).toMatch(/fix\.md.*\n +- "Old words"\n +\+ "New words"/);
  await project.cli(['run', '--keep-plan']);
  expect(project.lines('prompts')).toEqual(['Old words']);
});

test('a plain worker and its limits can be replanned too', async () => {
  const project = todoLoop(['a', 'b'], { worker: `${GATE.run}; echo old >>ran`, max_rounds: 1 });
  const run = project.run();
  await until(() => project.exists('waiting'));
  project.configure({ worker: `echo new >>ran; ${FIX}`, max_rounds: 2 });
  await project.cli(['replan']);
  project.write('go', '');
  expect((await run).exitCode).toBe(0);
  expect(project.lines('ran')).toEqual(['old', 'new', 'new']);
});
