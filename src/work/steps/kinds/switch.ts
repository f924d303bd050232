import * as z from 'zod';
import { strictObject } from '../../../spec/primitives.ts';
import { builtInKind, cel, stepList } from '../kind.ts';
import { success } from '../result.ts';
import { shown } from '../wording.ts';

export const switchStep = builtInKind({
  name: 'switch',
  fields: {
    switch: strictObject({
      cases: z.array(strictObject({ if: cel, do: stepList })).min(1, 'needs a case.'),
      else: stepList.optional(),
    }),
  },
  example: {
    switch: {
      cases: [{ if: 'last.value == "flaky"', do: [{ run: './rerun.sh' }] }],
      else: [{ blocked: 'A real failure.' }],
    },
  },
  describe: ({ switch: { cases, else: otherwise } }, list) => [
    'Take the first case that holds.',
    ...cases.flatMap((each) => [`If ${shown(each.if)}:`, list(each.do)]),
    ...(otherwise ? ['Otherwise:', list(otherwise)] : []),
  ],
  compile(step, compiler) {
    const cases = step.switch.cases.map((each, index) => ({
      holds: compiler.condition(['switch', 'cases', index, 'if'], each.if),
      run: compiler.steps(['switch', 'cases', index, 'do'], each.do),
    }));
    const otherwise = step.switch.else && compiler.steps(['switch', 'else'], step.switch.else);
    return async (context) => {
      const chosen = cases.find(({ holds }) => holds(context))?.run ?? otherwise;
      return chosen ? chosen(context) : success(context.last.value);
    };
  },
});
