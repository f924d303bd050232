import { expect, test } from 'vitest';
import { claudeReply, fakeCli, printing } from '../../support/fake-agent.js';
import { FIX, todoLoop } from '../../support/loops.js';
import { until } from '../../support/project.js';
import { committedLoop } from '../../support/repository.js';

const IDS = [...'abcdefgh'];
const [INIT, ANSWER] = claudeReply();

/** A claude that notes its allowance in `~/offered`, answers once, and goes on with `script`. */
function claudeThat(project, script) {
  const offered = `usd=$(grep -oE 'max-budget-usd [0-9.]+' <<<"$*" | cut -d' ' -f2); echo $usd >>~/offered`;
  fakeCli(project, 'claude', `${offered}\n${printing([INIT, ANSWER])}\n${script}`);
  return async () => (await project.sh('cat ~/offered 2>/dev/null || true')).split('\n').filter(Boolean).map(Number);
}

const SPENDS_IT_ALL = `sleep 0.2; echo '{"type": "result", "subtype": "error_max_budget_usd", "total_cost_usd": '$usd'}'`;

test('eight parallel attempts that spend all that they may spend the budget once', async () => {
  const project = todoLoop(IDS, { agent: 'claude', budget_usd: 5, parallel: 8, isolation: 'none' });
  const offered = claudeThat(project, SPENDS_IT_ALL);
  expect(await project.run()).toMatchObject({ exitCode: 4, report: { cost_usd: 5, attempts: 3 } });
  expect(await offered()).toEqual([2, 2, 1]);
  const share = { symptom: 'budget_usd reached', reason: expect.stringContaining("share of the run's budget, $2.00") };
  expect(project.ledger().filter(({ outcome }) => outcome === 'failed')).toMatchObject([share, share]);
});

test('what an attempt does not spend goes to those that wait', async () => {
  const project = todoLoop(IDS, { agent: 'claude', budget_usd: 3, parallel: 8, isolation: 'none' });
  claudeThat(project, `${FIX}\n${printing(claudeReply({ cost: 0.25 }).slice(2))}`);
  expect(await project.run()).toMatchObject({ exitCode: 0, report: { cost_usd: 2, attempts: 8 } });
});

test('the parallel steps of one attempt share the budget too', async () => {
  const step = { agent: { name: 'claude', prompt: 'Go' } };
  const project = todoLoop(['a'], { steps: [{ parallel: [step, step, step, step] }], budget_usd: 5 });
  claudeThat(project, SPENDS_IT_ALL);
  expect(await project.run()).toMatchObject({ exitCode: 4, report: { cost_usd: 5 } });
});

test('a reviewer has an allowance of its own', async () => {
  const project = await committedLoop(['a'], { agent: 'claude', budget_usd: 8, guards: [{ review: 'claude' }] });
  claudeThat(
    project,
    `rm -f todo/a\n${printing(claudeReply({ cost: 4, structured_output: { objections: [] } }).slice(2))}`,
  );
  expect(await project.run()).toMatchObject({ exitCode: 0, report: { cost_usd: 8 } });
});

test('the allowance of an attempt that times out stays spent', async () => {
  const project = todoLoop(IDS, { agent: 'claude', budget_usd: 6, timeout: '1s' });
  const offered = claudeThat(project, 'sleep 600');
  expect(await project.run()).toMatchObject({ exitCode: 4, report: { cost_usd: 6 } });
  expect(await offered()).toEqual([3, 2, 1]);
});

test('an agent that never reached its model costs nothing', async () => {
  const project = todoLoop(['a'], { agent: 'claude', budget_usd: 6 });
  fakeCli(project, 'claude', 'exit 1');
  expect(await project.run()).toMatchObject({ exitCode: 3, report: { cost_usd: 0 } });
});

test('the allowance of an attempt whose run is killed stays spent', async () => {
  const project = todoLoop(['a'], { agent: { name: 'claude', budget_usd: 4 }, budget_usd: 5 });
  const offered = claudeThat(project, `[ $usd = 4 ] && sleep 600\n${SPENDS_IT_ALL}`);
  const first = project.cli(['run']);
  await until(async () => (await offered()).length > 0);
  first.kill('SIGKILL');
  await first;
  expect(await project.run()).toMatchObject({ exitCode: 4, report: { cost_usd: 5 } });
  expect(await offered()).toEqual([4, 1]);
});

test.each([
  ['the spec', { agent: 'codex' }, []],
  ['a step', { steps: [{ agent: { name: 'codex', prompt: 'Go' } }] }, []],
  ['a flag', { agent: 'claude' }, ['--agent', 'codex']],
])('a budget for a codex with no price, named by %s, is refused', async (_, runtime, flags) => {
  const project = todoLoop(['a'], { ...runtime, budget_usd: 5 });
  expect(await project.run(flags)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('price: {input') });
});

test('max_turns that codex cannot keep is warned of', async () => {
  const project = todoLoop(['a'], { agent: { name: 'codex', max_turns: 3 } });
  fakeCli(project, 'codex', 'exit 1');
  expect((await project.run()).stderr).toContain('max_turns has no effect');
});
