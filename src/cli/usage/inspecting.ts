import { type Command, InvalidArgumentError, Option } from 'commander';
import { collect, examples, LOOP_ARGUMENT, lazy } from './helpers.ts';

/** Rejects an empty value, so that an unset shell variable does not silently select the default. */
function nonEmpty(value: string): string {
  if (value === '') throw new InvalidArgumentError('It is empty.');
  return value;
}

/** Rejects a value that looks like a flag, which means that the file name was left out. */
function fileName(value: string): string {
  if (value.startsWith('-')) throw new InvalidArgumentError('Give the name of a file, such as report.html.');
  return nonEmpty(value);
}

export function addInspectingCommands(program: Command): void {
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
    .command('audit')
    .description("test the loop's gates with the shortcuts that workers take, changing nothing")
    .argument(...LOOP_ARGUMENT)
    .option('--json', 'print the trials as JSON on stdout, and the table on stderr')
    .addHelpText('after', examples('create-loop audit', 'create-loop audit lint --json'))
    .action(lazy(() => import('../audit.ts')));

  program
    .command('verify')
    .description("for a worker, inside an attempt: put the change so far through the loop's gates")
    .addHelpText('after', examples('create-loop verify'))
    .action(lazy(() => import('../verify.ts')));

  program
    .command('submit')
    .description('for an interactive agent, inside an attempt: end it, and offer the change')
    .addHelpText('after', examples('create-loop submit'))
    .action(lazy(() => import('../submit.ts')));

  program
    .command('report')
    .description('say what needs a person, what a run fixed, and what it cost')
    .argument(...LOOP_ARGUMENT)
    .addOption(new Option('--all', 'an overview of every loop in the project').conflicts('run'))
    .option('--run <id>', 'this kept run instead of the newest', nonEmpty)
    .option('--json', 'print it as JSON')
    .addOption(new Option('--markdown', 'print it as Markdown, for a CI summary').conflicts('json'))
    .option('--html <file>', 'write it as one page that needs no other file', fileName)
    .addHelpText(
      'after',
      examples(
        'create-loop report',
        'create-loop report lint --html report.html',
        'create-loop report lint --markdown >>"$GITHUB_STEP_SUMMARY"',
      ),
    )
    .action(lazy(() => import('../report.ts')));
}
