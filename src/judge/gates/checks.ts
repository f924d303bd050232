import { relocate } from '../../spec/commands/attempt-files.ts';
import type { CommandContext } from '../../spec/commands/context.ts';
import { filesFor } from '../../spec/commands/on-files.ts';
import type { CommandOutput } from '../../spec/commands/runner.ts';
import type { Check } from '../../spec/runtime.ts';
import { code, inline } from '../../sys/text/markdown.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import { assignmentFor } from '../change.ts';
import { refusalUnlessPassed } from '../refusal.ts';
import type { ChangeGate } from './gate.ts';

/** One of the spec's `checks`. They run in order, and share a checkout. */
export const checkGate = ({ name, say, run: command, paths }: Check & { run: string }): ChangeGate => ({
  id: name,
  scope: 'change',
  describe: () =>
    `passes the check ${code(name)}${paths ? `, for ${paths.map(code).join(', ')}` : ''}${say ? `: ${inline(say)}` : ''}`,
  async judge({ submission, parent, files }, { workspace, visit, context }) {
    const what = `check "${name}"`;
    const own = filesFor(
      { paths },
      files.map(({ path }) => workspace.fromRoot(path)),
    );
    if (own.length === 0) {
      submission.reporter.log(`[${what}] not applicable\n`);
      return 'skipped';
    }
    const { checkout, run } = await visit();
    const runWith = (told: CommandContext): Promise<CommandOutput> =>
      run(command, { role: 'check', context: { ...told, base: parent.commit } }, own);
    const assignment = assignmentFor(submission, context);
    const result = await (assignment
      ? workspace.runner.attemptFolders.use(relocate(assignment, checkout.move), (told) => runWith(told.context))
      : runWith(context));
    const refused = refusalUnlessPassed(result, what);
    // A command may fail without a word, and the rule then tells the next attempt what was wrong.
    if (refused) return say ? { ...refused, why: `${refused.why} The rule: ${oneLine(say)}` } : refused;
    submission.reporter.log(`[${what}] passed\n${result.output}`);
    return 'passed';
  },
});
