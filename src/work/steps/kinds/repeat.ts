import { strictObject } from '../../../spec/primitives.ts';
import { atOnce, bound, compileBody, describeLoop, iterate, LOOP_FIELDS, warnIfLong } from '../iterate.ts';
import { builtInKind } from '../kind.ts';

export const repeat = builtInKind({
  name: 'repeat',
  fields: { repeat: strictObject({ count: bound, parallel: atOnce, ...LOOP_FIELDS }) },
  example: { repeat: { count: 20, parallel: 4, do: [{ run: 'npm test' }] } },
  repeats: true,
  describe: ({ repeat: loop }, list) => describeLoop(`${loop.count} times`, loop, list),
  compile({ repeat: loop }, compiler) {
    warnIfLong(['repeat', 'count'], loop.count, compiler);
    const body = compiler.scoped([], () => compileBody('repeat', loop, compiler));
    return async (context) => (await iterate(context, body, loop)).result;
  },
});
