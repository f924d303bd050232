import { text } from '../../../spec/primitives.ts';
import { inline } from '../../../sys/text/markdown.ts';
import { oneLine } from '../../../sys/text/phrases.ts';
import { builtInKind, type StepKind } from '../kind.ts';
import { EndAttempt, success } from '../result.ts';

export const APPROVE = 'approve';

export const approve = builtInKind({
  name: APPROVE,
  fields: { approve: text },
  example: { approve: 'Drop the old table of {{target.id}}?' },
  describe: (step) => [`Stop until a person says yes to this: ${inline(step.approve)}`],
  compile(step, compiler) {
    const question = compiler.template(['approve'], step.approve);
    return async (context) => {
      // The step is journalled as done only by the attempt that follows a yes.
      const resumesAfter = context.asCheckpoint(success(null));
      throw new EndAttempt({ outcome: 'waiting', reason: oneLine(question(context), 2000), resumesAfter });
    };
  },
});

/** The same kind, for a worker whose attempts cannot be held. */
export function refusedApprove(why: string): StepKind {
  return {
    ...approve,
    compile(step, compiler) {
      compiler.error(['approve'], why);
      return approve.compile(step, compiler);
    },
  };
}
