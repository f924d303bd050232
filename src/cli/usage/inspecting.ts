import { type Command, Option } from 'commander';
import { collect, examples, lazy } from './helpers.ts';
import { LOOP_ARGUMENT, nonEmpty, STATE_FILE } from './options.ts';

export function addInspectingCommands(program: Command): void {
  program.commandsGroup('See how it is going:');

  program
    .command('check')
    .description('report what is left to do and what keeps failing, changing nothing')
    .argument(...LOOP_ARGUMENT)
    .option('--target <id>', 'inspect this target; may be repeated', (id, ids?: string[]) => collect(nonEmpty(id), ids))
    .option('--state-file <path>', "read this ledger instead of the loop's own", nonEmpty)
    .option('--skip-local-check', 'do not run the tests')
    .addOption(
      new Option('--changes', "instead, run the spec's guards and checks on the working tree's changes").conflicts([
        'target',
        'stateFile',
      ]),
    )
    .addOption(
      new Option(
        '--against <ref>',
        'instead, exit 1 if the working tree has a finding or target that this commit has not',
      )
        .argParser(nonEmpty)
        .conflicts(['target', 'stateFile', 'changes']),
    )
    .option('--json', 'print the report as JSON on stdout, and the text on stderr')
    .addHelpText(
      'after',
      examples(
        'create-loop check',
        'create-loop check fix-prs --target 7 --skip-local-check',
        'create-loop check lint --against origin/main',
      ),
    )
    .action(lazy(() => import('../check.ts')));

  program
    .command('status')
    .description('say whether a run is going, and what it is working on')
    .argument(...LOOP_ARGUMENT)
    .option('--all', 'every loop in the project')
    .option('--json', 'print it as JSON')
    .addHelpText('after', examples('create-loop status lint --json'))
    .action(lazy(() => import('../status.ts')));

  program
    .command('attach')
    .description('watch and steer the run that is going, or look through the last one')
    .argument(...LOOP_ARGUMENT)
    .addHelpText('after', examples('create-loop attach lint'))
    .action(lazy(() => import('../attach/attach.ts')));

  program
    .command('logs')
    .description("show the last run's events and its workers' output")
    .argument(...LOOP_ARGUMENT)
    .argument('[id]', 'only this target')
    .option('-f, --follow', 'keep printing until the run ends')
    .addHelpText('after', examples('create-loop logs lint --follow', 'create-loop logs lint src/tax.js'))
    .action(lazy(() => import('../logs.ts')));

  program
    .command('diff')
    .description("show what landed in the last run and what is held, or one target's landed, held or refused change")
    .argument(...LOOP_ARGUMENT)
    .argument('[id]', 'only this target')
    .option('--run <id>', 'this run instead of the last')
    .option(...STATE_FILE)
    .option('--json', 'print the changes as JSON')
    .addHelpText('after', examples('create-loop diff lint', 'create-loop diff lint src/tax.js'))
    .action(lazy(() => import('../diff.ts')));
}
