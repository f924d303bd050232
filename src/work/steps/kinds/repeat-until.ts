import { strictObject } from '../../../spec/primitives.ts';
import { count, oneLine } from '../../../sys/text/phrases.ts';
import { bound, compileBody, describeLoop, iterate, LOOP_FIELDS } from '../iterate.ts';
import { builtInKind, cel } from '../kind.ts';
import { failure } from '../result.ts';
import { ifGiven, shown } from '../wording.ts';

export const repeatUntil = builtInKind({
  name: 'repeat_until',
  fields: { repeat_until: strictObject({ if: cel, min: bound.default(1), max: bound, ...LOOP_FIELDS }) },
  example: { repeat_until: { if: 'last.value == "green"', max: 20, delay: '5s', do: [{ run: './ci-state.sh' }] } },
  repeats: true,
  describe: ({ repeat_until: loop }, list) =>
    describeLoop(
      `Until ${shown(loop.if)}, ${ifGiven(loop.min, `at least ${loop.min} and `)}at most ${loop.max} times`,
      loop,
      list,
    ),
  compile({ repeat_until: loop }, compiler) {
    if (loop.min > loop.max) compiler.error(['repeat_until', 'min'], `is more than max, which is ${loop.max}.`);
    const { body, holds } = compiler.scoped([], () => ({
      body: compileBody('repeat_until', loop, compiler),
      holds: compiler.condition(['repeat_until', 'if'], loop.if),
    }));
    return async (context) => {
      const { result, atBound } = await iterate(context, body, {
        count: loop.max,
        carriesState: true,
        endsAfter: (ended) => ended.iter.index >= loop.min && holds(ended),
      });
      if (!atBound) return result;
      return failure(
        oneLine(`still false after ${count(loop.max, 'iteration')}: ${loop.if}`, 200),
        atBound.last.detail,
        result.value,
      );
    };
  },
});
