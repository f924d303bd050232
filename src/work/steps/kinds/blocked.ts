import { text } from '../../../spec/primitives.ts';
import { inline } from '../../../sys/text/markdown.ts';
import { oneLine } from '../../../sys/text/phrases.ts';
import { builtInKind } from '../kind.ts';
import { EndAttempt } from '../result.ts';

export const blocked = builtInKind({
  name: 'blocked',
  fields: { blocked: text },
  example: { blocked: 'The migration needs a review.' },
  describe: (step) => [`Stop, and report the target as blocked: ${inline(step.blocked)}`],
  compile(step, compiler) {
    const reason = compiler.template(['blocked'], step.blocked);
    return async (context) => {
      throw new EndAttempt({ outcome: 'blocked', reason: oneLine(reason(context), 2000) });
    };
  },
});
