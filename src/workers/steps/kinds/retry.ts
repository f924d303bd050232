import { duration, record } from '../../../spec/primitives.ts';
import { bound, iteration } from '../iterate.ts';
import { stepKind, stepList } from '../kind.ts';

const MAX_WAIT_MS = 15 * 60_000;

export const retry = stepKind({
  name: 'retry',
  fields: { retry: record({ max: bound, backoff: duration.prefault('0s'), do: stepList }) },
  example: { retry: { max: 3, backoff: '5s', do: [{ run: 'npm test' }] } },
  repeats: true,
  compile({ retry: { max, backoff, do: steps } }, compiler) {
    const body = compiler.steps(['retry', 'do'], steps);
    return async (context) => {
      let result = await body(iteration(context, 1, max, ''));
      for (let index = 2; index <= max && !result.ok; index++) {
        const next = iteration(context, index, max, result.detail);
        await next.pause(Math.min(backoff * 2 ** Math.min(index - 2, 30), Math.max(backoff, MAX_WAIT_MS)));
        result = await body(next);
      }
      return result;
    };
  },
});
