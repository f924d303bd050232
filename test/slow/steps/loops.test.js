import { describe, expect, it } from 'vitest';
import { caught, fail, runSteps, say } from '../../support/steps.js';

const INDEX = { run: 'echo "$LOOP_ITERATION"', parse: 'json' };
const FAILS_SECOND = { run: 'echo "$LOOP_ITERATION"; ((LOOP_ITERATION != 2))', parse: 'json' };

/** Runs each loop, and gives its value and whether it passed. */
async function outcomesOf(...loops) {
  const noted = (loop) => ({
    try: {
      do: [{ ...loop, save: 'values' }, say('$LOOP_VAR_VALUES')],
      catch: [say('$LOOP_VAR_VALUES failed')],
    },
  });
  return (await runSteps(loops.map(noted))).out;
}

describe('all four loops', () => {
  const eachLoop = (fields) =>
    outcomesOf(
      { for_each: { in: ['a', 'b', 'c', 'd'], ...fields } },
      { repeat: { count: 4, ...fields } },
      { while: { if: 'iter.index <= 4', max: 9, ...fields } },
      { repeat_until: { if: 'iter.index == 4', max: 9, ...fields } },
    );

  it.each([
    ['collect their values', { do: [INDEX] }, '[1,2,3,4]'],
    ['skip before and break after', { skip_if: 'iter.index == 2', break_if: 'last.value == 3', do: [INDEX] }, '[1,3]'],
    ['stop at an error', { do: [FAILS_SECOND] }, '[1,null] failed'],
    ['carry on if told to', { on_error: 'continue', do: [FAILS_SECOND] }, '[1,null,3,4]'],
    [
      'in version 1, expect failures if a condition asks about them',
      { break_if: '!last.ok', do: [FAILS_SECOND] },
      '[1,null]',
    ],
    ['pause neither first nor last', { delay: '1h', break_if: 'last.value == 1', do: [INDEX] }, '[1]'],
    [
      'show an iteration the value or failure before it',
      { on_error: 'continue', do: [{ run: 'echo "$LOOP_PREVIOUS$LOOP_ITERATION"; ((LOOP_ITERATION != 2))' }] },
      '["1",null,"123","1234"]',
    ],
  ])('%s', async (_, fields, expected) => {
    expect(await eachLoop(fields)).toEqual(Array(4).fill(expected));
  });

  it('pause between iterations', async () => {
    const { out } = await runSteps([caught({ repeat: { count: 2, delay: '1h', do: [INDEX] }, timeout: '300ms' })]);
    expect(out).toEqual(['timeout']);
  });
});

describe('while and repeat_until', () => {
  it('fail only if max comes before the condition', async () => {
    const outcomes = await outcomesOf(
      { while: { if: 'iter.index < 1', max: 2, do: [INDEX] } },
      { while: { if: 'iter.index <= 2', max: 2, do: [INDEX] } },
      { while: { if: 'iter.index <= 3', max: 2, do: [INDEX] } },
      { repeat_until: { if: 'last.value == 2', max: 2, do: [INDEX] } },
      { repeat_until: { if: 'last.value == 3', max: 2, do: [INDEX] } },
      { repeat_until: { if: 'last.value > 0', min: 3, max: 9, do: [INDEX] } },
      { repeat_until: { if: 'last.ok', min: 2, max: 9, do: [FAILS_SECOND] } },
    );
    expect(outcomes).toEqual(['[]', '[1,2]', '[1,2] failed', '[1,2]', '[1,2] failed', '[1,2,3]', '[1,null,3]']);
  });

  it('name the condition in the symptom', async () => {
    const { symptom } = await runSteps([{ repeat_until: { if: 'last.ok', max: 2, do: [fail('red')] } }]);
    expect(symptom).toBe('still false after 2 iterations: last.ok');
  });
});

describe('scope', () => {
  it('is private to an iteration of for_each or repeat, while the conditional loops update what existed', async () => {
    const addOne = { run: 'echo $((LOOP_VAR_N + 1))', parse: 'json', save: 'n' };
    const local = { run: 'echo local', save: 'local' };
    const { out } = await runSteps([
      { run: 'echo 0', parse: 'json', save: 'n' },
      { repeat: { count: 2, do: [addOne, local, say('repeat $LOOP_VAR_N')] } },
      { for_each: { in: [7], as: 'n', do: [say('for_each $LOOP_VAR_N')] } },
      say('then $LOOP_VAR_N'),
      { while: { if: 'vars.n < 3', max: 9, do: [addOne, local] } },
      { repeat_until: { if: 'vars.n == 5', max: 9, do: [addOne] } },
      say('last $LOOP_VAR_N <$LOOP_VAR_LOCAL>'),
    ]);
    expect(out).toEqual(['repeat 1', 'repeat 1', 'for_each 7', 'then 0', 'last 5 <>']);
  });

  it('nests five deep, with the innermost index', async () => {
    const leaf = { run: 'echo "$LOOP_VAR_ROW$LOOP_VAR_COLUMN$LOOP_ITERATION"' };
    const columns = { for_each: { in: ['x', 'y'], as: 'column', parallel: 2, do: [{ sequence: [leaf] }] } };
    const rows = { for_each: { in: ['a', 'b'], as: 'row', parallel: 2, do: [columns] } };
    expect(await outcomesOf({ repeat: { count: 1, do: [rows] } })).toEqual(['[[["ax1","ay2"],["bx1","by2"]]]']);
  });
});

describe('parallel iterations', () => {
  it('give results in order, though they finish in reverse', async () => {
    const run = 'i=$LOOP_ITERATION; until ((i == 3)) || test -e $((i + 1)); do sleep 0.01; done; echo $i; touch $i';
    const loop = { repeat: { count: 3, parallel: 3, do: [{ run, timeout: '20s' }] } };
    expect(await outcomesOf(loop)).toEqual(['["1","2","3"]']);
  });

  it('are never more than asked for', async () => {
    const run = 'mkdir -p busy; touch busy/$LOOP_ITERATION; sleep 0.05; ls busy | wc -l >>out; rm busy/$LOOP_ITERATION';
    const { out } = await runSteps([{ for_each: { in: { range: [0, 6] }, parallel: 2, do: [{ run }] } }]);
    expect(out).toHaveLength(6);
    expect(Math.max(...out.map(Number))).toBeLessThanOrEqual(2);
  });

  it('finish after a failure, and no more start', async () => {
    const run =
      '((LOOP_ITERATION > 1)) || exit 1; until grep -rqs \'"ok":false\' .loop; do sleep 0.01; done; echo "$LOOP_ITERATION"';
    const loop = { repeat: { count: 9, parallel: 2, do: [{ run, timeout: '20s' }] } };
    expect(await outcomesOf(loop)).toEqual(['[null,"2"] failed']);
  });
});
