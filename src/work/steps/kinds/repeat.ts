import { strictObject } from '../../../spec/primitives.ts';
import { atOnce, bound, compileBody, iterate, LOOP_FIELDS, warnIfLong } from '../iterate.ts';
import { stepKind } from '../kind.ts';

export const repeat = stepKind({
  name: 'repeat',
  fields: { repeat: strictObject({ count: bound, parallel: atOnce, ...LOOP_FIELDS }) },
  example: { repeat: { count: 20, parallel: 4, do: [{ run: 'npm test' }] } },
  repeats: true,
  compile({ repeat: loop }, compiler) {
    warnIfLong(['repeat', 'count'], loop.count, compiler);
    const body = compiler.scoped([], () => compileBody('repeat', loop, compiler));
    return async (context) => (await iterate(context, body, loop)).result;
  },
});
