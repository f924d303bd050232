import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { budgetProblem } from '../../../../src/spec/agent.ts';
import { Budget, shareOf } from '../../../../src/work/agents/budget.ts';
import { Meter } from '../../../../src/work/agents/meter.ts';
import { pi } from '../../../../src/work/agents/pi.ts';

const cents = (max) => fc.integer({ min: 1, max: max * 100 }).map((amount) => amount / 100);
const calls = fc.array(
  fc.record({ wanted: fc.option(cents(4), { nil: undefined }), part: fc.constantFrom(0, 0.5, 1), turns: fc.nat(3) }),
  { maxLength: 3 },
);

test('calls that keep to their allowances never pass the budget, and none waits for ever', async () => {
  const property = fc.asyncProperty(
    cents(30),
    fc.array(calls, { minLength: 1, maxLength: 8 }),
    async (usd, attempts) => {
      let left = usd;
      const budget = new Budget(
        () => left,
        (amount) => shareOf(amount, attempts.length),
      );
      const attempt = async (parallelCalls) => {
        const leave = await budget.admit(parallelCalls[0]?.wanted);
        const call = ({ wanted, part, turns }) =>
          budget.withAllowance(wanted, undefined, async (allowance) => {
            leave();
            expect(allowance.isLast ? left : allowance.usd).toBeCloseTo(allowance.usd, 5);
            for (let turn = 0; turn < turns; turn++) {
              await nextTurn();
              allowance.spentUsd += (allowance.usd * part) / turns;
              left -= (allowance.usd * part) / turns;
            }
          });
        await Promise.all(parallelCalls.map(call)).finally(leave);
      };
      await Promise.all(attempts.map(attempt));
      expect(left).toBeGreaterThan(-0.0001);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test.each([
  ['a reported cost', { input: 9, output: 9 }, { cost_usd: 1 }, 0],
  ['tokens at a price', { input: 1, output: 10 }, {}, 3],
  ['a cost of zero, with a price', { input: 1, output: 10 }, { cost_usd: 0 }, 3],
  ['a free model', { input: 0, output: 0 }, { cost_usd: 0 }, 0],
  ['a cost of zero, with no price', undefined, { cost_usd: 0 }, 5],
])('%s leaves this much of an allowance of 5 to be counted', (_, price, cost, expected) => {
  const meter = new Meter(price);
  meter.add({ ...cost, input_tokens: 1e6, output_tokens: 2e5 });
  expect(meter.unreportedUsd(5)).toBe(expected);
});

const usage = { input: 7, cost: { total: 0.5 } };

test.each([
  { type: 'compaction_end', result: { usage } },
  { type: 'message_end', message: { role: 'toolResult', usage } },
  { type: 'entry_appended', entry: { type: 'usage', usage } },
])("the usage in pi's $type is counted", (event) => {
  expect(pi.reader()(event)).toEqual([{ type: 'usage', usage: { cost_usd: 0.5, input_tokens: 7, output_tokens: 0 } }]);
});

test.each([
  [{ name: 'codex' }, 5, 'needs its price'],
  [{ name: 'acp', budget_usd: 1 }, undefined, 'needs its price'],
  [{ name: 'claude', interactive: true }, 5, 'is interactive'],
  [{ name: 'codex', price: { input: 1, output: 1 } }, 5, 'fine'],
  [{ name: 'codex' }, undefined, 'fine'],
])('%o under a budget of %s: %s', (settings, runBudget, expected) => {
  expect(budgetProblem(settings, runBudget) ?? 'fine').toContain(expected);
});
