import { stepKind, stepList } from '../kind.ts';

export const tap = stepKind({
  name: 'tap',
  fields: { tap: stepList },
  example: { tap: [{ run: './log-progress.sh' }] },
  compile(step, compiler) {
    const aside = compiler.steps(['tap'], step.tap);
    return async (context) => ({ ...(await aside(context)), value: context.last.value, conversation: undefined });
  },
});
