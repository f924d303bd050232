import { type Command, InvalidArgumentError, Option } from 'commander';
import { collect, examples, LOOP_ARGUMENT, lazy } from './helpers.ts';

/** An unset shell variable must not quietly mean "the default". */
function nonEmpty(value: string): string {
  if (value === '') throw new InvalidArgumentError('It is empty.');
  return value;
}

export function addInspectingCommands(program: Command): void {
  program
    .command('check')
    .description('report what is left to do and what keeps failing, changing nothing')
    .argument(...LOOP_ARGUMENT)
    .option('--target <id>', 'inspect this target; may be repeated', (id, ids?: string[]) => collect(nonEmpty(id), ids))
    .option('--state-file <path>', "read this ledger instead of the loop's own", nonEmpty)
    .option('--skip-local-check', 'do not run the local proxy')
    .addOption(
      new Option('--changes', "instead, run the spec's checks on the working tree's changes").conflicts([
        'target',
        'stateFile',
      ]),
    )
    .option('--json', 'print the report as JSON on stdout, and the text on stderr')
    .addHelpText('after', examples('create-loop check', 'create-loop check fix-prs --target 7 --skip-local-check'))
    .action(lazy(() => import('../check.ts')));
}
