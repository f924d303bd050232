import { strictObject } from '../../../spec/primitives.ts';
import { CLOSED, OPENED } from '../../../state/checkpoint.ts';
import { atOnce, compileBody, describeLoop, iterate, LOOP_FIELDS, warnIfLong } from '../iterate.ts';
import { builtInKind, variableName } from '../kind.ts';
import { success } from '../result.ts';
import { compileSource, describeSource, sourceSchema } from '../sources/source.ts';
import { shown } from '../wording.ts';

export const forEach = builtInKind({
  name: 'for_each',
  fields: {
    for_each: strictObject({ in: sourceSchema, as: variableName.default('item'), parallel: atOnce, ...LOOP_FIELDS }),
  },
  example: { for_each: { in: ['a', 'b'], as: 'name', do: [{ run: 'echo "$LOOP_VAR_NAME"' }] } },
  repeats: true,
  describe: ({ for_each: loop }, list) =>
    describeLoop(`For ${describeSource(loop.in)}, as ${shown(loop.as ?? 'item')}`, loop, list),
  compile({ for_each: loop }, compiler) {
    if (Array.isArray(loop.in)) warnIfLong(['for_each', 'in'], loop.in.length, compiler);
    const source = compileSource(loop.in, compiler);
    const body = compiler.scoped([loop.as], () => compileBody('for_each', loop, compiler));
    return async (context) => {
      const items = await source(context);
      await context.once(OPENED, async () => success(null));
      const { result } = await iterate(context, body, {
        count: items.length,
        parallel: loop.parallel,
        bind: (scope, index) => scope.set(loop.as, items[index - 1]),
      });
      await context.once(CLOSED, async () => success(null));
      return result;
    };
  },
});
