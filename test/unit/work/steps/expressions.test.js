import { expect, test } from 'vitest';
import { evaluator, validateExpression } from '../../../../src/work/steps/expressions.ts';

const output = JSON.parse('{"failed": 9.0, "all": 10.0, "none": 0, "list": ["a", "b", "c"]}');

test.each([
  ['output.failed / output.all', 0.9],
  ['7 / 2 == 3.5 && 6 / 2 == 3', true],
  ['100 * (output.all - output.failed) / (output.all + 10) / 2', 2.5],
  ['int(7 / 2)', 3],
  ['output.list[output.all / 5 % 3]', 'c'],
  ['[1, 2].map(n, n / 4)', [0.25, 0.5]],
  ['size("a/b") / 2', 1.5],
])('%s is %j', (source, value) => {
  expect(validateExpression(source, [], ['output']).problem).toBeUndefined();
  expect(evaluator(source)({ output })).toEqual(value);
});

test('dividing by zero fails the step', () => {
  expect(() => evaluator('output.none / output.none > 0.5')({ output })).toThrow('division by zero');
});
