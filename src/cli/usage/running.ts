import { type Command, Option } from 'commander';
import { collect, examples, LOOP_ARGUMENT, lazy, positiveInteger } from './helpers.ts';

export const NAMED_LOOP = ['<loop>', "a slug in loops/, or a spec's path"] as const;
const STATE_FILE = ['--state-file <path>', "a ledger to use instead of the spec's"] as const;

function roundLimit(value: string): number | 'unbounded' {
  return value === 'unbounded' ? value : positiveInteger(value);
}

export function addRunningCommands(program: Command): void {
  program
    .command('run')
    .description('work on the targets until they are gone, stuck or blocked')
    .argument(...LOOP_ARGUMENT)
    .option('--worker <command>', "the command that works on one target, instead of the spec's worker")
    .addOption(
      new Option('--write-mode <mode>', "narrow the spec's write mode, or settle choose_each_run").choices([
        'diagnostic_only',
        'worker_owned_writes',
      ]),
    )
    .option('--max-rounds <n>', 'stop after this many rounds, or "unbounded"', roundLimit)
    .option('--parallel <n>', 'attempts at once', positiveInteger)
    .option('--only <id>', 'work on this target alone; repeatable', collect)
    .option(...STATE_FILE)
    .option('--skip-local-check', 'do not run the local proxy at the end')
    .option('--watch', 'keep going when the list is empty, and ride out a failed discovery')
    .option('--json', 'print the result as JSON; progress goes to stderr')
    .addHelpText(
      'after',
      examples('create-loop run', `create-loop run lint --worker 'npx eslint --fix "$LOOP_TARGET_ID"' --parallel 4`),
    )
    .action(lazy(() => import('../run.ts')));

  program
    .command('reset')
    .description('give stuck or blocked targets a new start')
    .argument(...NAMED_LOOP)
    .argument('<id...>', 'the targets')
    .option(...STATE_FILE)
    .addHelpText('after', examples('create-loop reset fix-prs 7 9'))
    .action(lazy(() => import('../reset.ts')));
}
