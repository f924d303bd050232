import { strictObject } from '../../../spec/primitives.ts';
import { count, oneLine } from '../../../sys/text/phrases.ts';
import { bound, compileBody, describeLoop, iterate, LOOP_FIELDS } from '../iterate.ts';
import { builtInKind, cel } from '../kind.ts';
import { failure } from '../result.ts';
import { shown } from '../wording.ts';

export const whileLoop = builtInKind({
  name: 'while',
  fields: { while: strictObject({ if: cel, max: bound, ...LOOP_FIELDS }) },
  example: { while: { if: 'last.value != "0"', max: 50, do: [{ run: './drain-one.sh' }] } },
  repeats: true,
  describe: ({ while: loop }, list) => describeLoop(`While ${shown(loop.if)}, at most ${loop.max} times`, loop, list),
  compile({ while: loop }, compiler) {
    const { body, holds } = compiler.scoped([], () => ({
      // Compiled first, since it is first tested before the body has saved any variable.
      holds: compiler.condition(['while', 'if'], loop.if),
      body: compileBody('while', loop, compiler),
    }));
    return async (context) => {
      const { result, atBound } = await iterate(context, body, {
        count: loop.max,
        carriesState: true,
        endsBefore: (next) => !holds(next),
      });
      if (!atBound || !holds(atBound)) return result;
      return failure(
        oneLine(`still true after ${count(loop.max, 'iteration')}: ${loop.if}`, 200),
        atBound.last.detail,
        result.value,
      );
    };
  },
});
