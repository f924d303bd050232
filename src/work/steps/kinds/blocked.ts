import { text } from '../../../spec/primitives.ts';
import { oneLine } from '../../../sys/text/phrases.ts';
import { stepKind } from '../kind.ts';
import { EndAttempt } from '../result.ts';

export const blocked = stepKind({
  name: 'blocked',
  fields: { blocked: text },
  example: { blocked: 'The migration needs a review.' },
  compile(step, compiler) {
    const reason = compiler.template(['blocked'], step.blocked);
    return async (context) => {
      throw new EndAttempt({ outcome: 'blocked', reason: oneLine(reason(context), 2000) });
    };
  },
});
