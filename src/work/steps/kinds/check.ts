import * as z from 'zod';
import { filesFor } from '../../../spec/commands/on-files.ts';
import { choice, decidingCommand, nameList, strictObject, text } from '../../../spec/primitives.ts';
import { Git } from '../../../sys/git/git.ts';
import { oneLine } from '../../../sys/text/phrases.ts';
import { changedFiles } from '../../../workspace/uncommitted.ts';
import { PARSERS } from '../command.ts';
import { builtInKind, cel } from '../kind.ts';
import { failure, success } from '../result.ts';
import { asText } from '../scope.ts';
import { ifGiven, quoted, shown } from '../wording.ts';

const fields = strictObject({
  run: decidingCommand,
  paths: nameList(text, { min: 1 }).optional(),
  assert: cel.optional(),
  parse: choice(PARSERS).optional(),
});

export const check = builtInKind({
  name: 'check',
  fields: {
    check: z.union([decidingCommand.transform((run): z.output<typeof fields> => ({ run })), fields]),
    parse: choice(PARSERS).optional(),
  },
  example: { check: { run: './coverage.sh', parse: 'json', assert: 'output.percent >= 80' } },
  describe({ check }) {
    const { run, paths, assert } = typeof check === 'string' ? { run: check } : check;
    const [what, block] = quoted(run, 'sh');
    const condition = ifGiven(paths, `, if a file that matches ${shown(paths)} has changed`);
    return [`Check that ${what} passes${ifGiven(assert, `, and that ${shown(assert)}`)}${condition}.`, block];
  },
  compile(step, compiler) {
    const { run, paths, assert } = step.check;
    // An assertion or a saved value needs all of stdout, not only its tail.
    const parse = step.check.parse ?? step.parse ?? (assert !== undefined || 'save' in step ? 'text' : undefined);
    compiler.command(['check', 'run'], run);
    const holds = assert === undefined ? undefined : compiler.condition(['check', 'assert'], assert, ['output']);
    return async (context) => {
      const { loop, attempt } = context.stage;
      const git = new Git(attempt.runner, { cwd: attempt.cwd, signal: context.signal });
      const files = paths && filesFor({ paths }, await changedFiles(git, loop, 'A check with paths', attempt));
      if (files?.length === 0) {
        attempt.log(`[${context.step.label}] not applicable\n`);
        return success(null);
      }
      const result = await context.shell(run, { parse, files });
      if (!result.ok || !holds || holds(context.with({ last: result }), { output: result.value })) return result;
      const symptom = oneLine(`assertion failed: ${assert}`, 200);
      attempt.log(`${symptom}\n`);
      return failure(symptom, `${asText(result.value).slice(-8192)}\n${symptom}`, result.value);
    };
  },
});
