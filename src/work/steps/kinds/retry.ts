import { duration, strictObject } from '../../../spec/primitives.ts';
import { doubled } from '../../../sys/text/duration.ts';
import { bound, iteration } from '../iterate.ts';
import { builtInKind, stepList } from '../kind.ts';
import { ifGiven } from '../wording.ts';

export const retry = builtInKind({
  name: 'retry',
  fields: { retry: strictObject({ max: bound, backoff: duration.prefault('0s'), do: stepList }) },
  example: { retry: { max: 3, backoff: '5s', do: [{ run: 'npm test' }] } },
  repeats: true,
  describe: ({ retry: { max, backoff, do: steps } }, list) => [
    `Try these up to ${max} times${ifGiven(backoff, `, waiting ${backoff} and then twice as long each time`)}.`,
    list(steps),
  ],
  compile({ retry: { max, backoff, do: steps } }, compiler) {
    const body = compiler.steps(['retry', 'do'], steps);
    return async (context) => {
      let result = await body(iteration(context, 1, max, ''));
      for (let index = 2; index <= max && !result.ok; index++) {
        const next = iteration(context, index, max, result.detail);
        await next.pause(Math.max(backoff, doubled(backoff, index - 2)));
        result = await body(next);
      }
      return result;
    };
  },
});
