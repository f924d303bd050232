import { expect, test } from 'vitest';
import { eachTarget, MEND, markedLoop } from '../../support/marked-files.js';
import { withCommandOnPath } from '../../support/project.js';

const append = (...rows) =>
  rows.map((row) => `echo '${JSON.stringify({ target: 'src/a', ...row })}' >>"$LOOP_STATE_FILE"`).join('\n');

const LIFT = append(
  { outcome: 'waived', check: 'no' },
  { outcome: 'reset' },
  { outcome: 'RESET' },
  { outcome: 'resolved' },
  { outcome: 'progressed' },
);

test.each(['worktree', 'scratch'])(
  'with %s, rows that would lift a count or a check have no effect',
  async (isolation) => {
    const worker = `${LIFT}\n${append({ outcome: 'note', text: 'kept' })}\n${MEND}`;
    const checks = isolation === 'worktree' ? [{ name: 'no', run: `${LIFT}\nfalse` }] : undefined;
    const project = await markedLoop(['a'], { worker, isolation, checks, max_attempts: 2 });
    const run = await project.run(['--max-rounds', '4']);
    expect([run.report.attempts, eachTarget(run, 'status')]).toEqual([2, { 'src/a': 'stuck' }]);
    expect(project.outcomes('src/a')).toEqual(['note', 'failed', 'note', 'failed']);
  },
);

test('emptying or removing LOOP_STATE_FILE has no effect', async () => {
  const worker = 'if [ "$LOOP_ATTEMPT" = 2 ]; then : >"$LOOP_STATE_FILE"; else rm "$LOOP_STATE_FILE"; fi';
  const project = await markedLoop(['a'], { worker });
  await project.run(['--max-rounds', '4']);
  expect(project.outcomes('src/a')).toEqual(['failed', 'failed', 'failed']);
});

test.each(['worktree', 'none'])(
  'with %s, reset, waive and replan refuse to run inside an attempt',
  async (isolation) => {
    const worker = `set +e; cd ~/../project; {
    create-loop reset todo src/a; echo $?
    create-loop waive todo src/a no --why mine; echo $?
    create-loop replan todo; echo $?
    env -i PATH="$PATH" create-loop reset todo src/a; echo $?
  } >~/exits 2>~/errors`;
    const checks = isolation === 'worktree' ? [{ name: 'no', run: 'false' }] : undefined;
    const project = withCommandOnPath(await markedLoop(['a'], { worker, isolation, checks }));
    await project.runOnce();
    expect(project.noted('exits')).toEqual(['2', '2', '2', '2']);
    expect(project.noted('errors').filter((line) => line.includes('speaks for a person'))).toHaveLength(4);
    expect((await project.cli(['reset', 'todo', 'src/a'])).exitCode).toBe(0);
  },
);
