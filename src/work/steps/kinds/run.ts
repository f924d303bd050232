import { choice, text } from '../../../spec/primitives.ts';
import { PARSERS } from '../command.ts';
import { builtInKind } from '../kind.ts';
import { quoted } from '../wording.ts';

export const run = builtInKind({
  name: 'run',
  fields: { run: text, parse: choice(PARSERS).optional() },
  example: { run: './failing-tests.sh', parse: 'json', save: 'tests' },
  describe(step) {
    const [what, block] = quoted(step.run, 'sh');
    return [`Run ${what}.`, block];
  },
  compile(step, compiler) {
    compiler.command(['run'], step.run);
    // A saved value needs all of stdout, not only its tail.
    const parse = step.parse ?? ('save' in step ? 'text' : undefined);
    return (context) => context.shell(step.run, { parse });
  },
});
