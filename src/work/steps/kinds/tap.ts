import { builtInKind, stepList } from '../kind.ts';

export const tap = builtInKind({
  name: 'tap',
  fields: { tap: stepList },
  example: { tap: [{ run: './log-progress.sh' }] },
  describe: (step, list) => ['Do these on the side, keeping the value from before.', list(step.tap)],
  compile(step, compiler) {
    const aside = compiler.steps(['tap'], step.tap);
    return async (context) => ({ ...(await aside(context)), value: context.last.value, conversation: undefined });
  },
});
