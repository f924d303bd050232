import { type Command, InvalidArgumentError, Option } from 'commander';
import { parseDuration } from '../../text/duration.ts';
import { collect, examples, LOOP_ARGUMENT, lazy, positiveInteger } from './helpers.ts';

export const NAMED_LOOP = ['<loop>', "a slug in loops/, or a spec's path"] as const;
const STATE_FILE = ['--state-file <path>', "a ledger to use instead of the spec's"] as const;

function roundLimit(value: string): number | 'unbounded' {
  return value === 'unbounded' ? value : positiveInteger(value);
}

function agentOption(): Option {
  return new Option('--agent <name>', 'claude, codex, opencode or pi').conflicts('worker');
}

function slug(value: string): string {
  if (/^[a-z\d]+(-[a-z\d]+)*$/.test(value)) return value;
  throw new InvalidArgumentError('Give a kebab-case name, such as tidy-docs.');
}

function duration(value: string): number {
  const ms = parseDuration(value);
  if (ms > 0) return ms;
  throw new InvalidArgumentError('Give a number and a unit, such as 90s or 2h.');
}

export function addRunningCommands(program: Command): void {
  program
    .command('run')
    .description('work on the targets until they are gone, stuck or blocked')
    .argument(...LOOP_ARGUMENT)
    .option('--worker <command>', "the command that works on one target, instead of the spec's worker")
    .addOption(agentOption())
    .addOption(
      new Option('--diagnose', 'ask the agent, read-only and in a copy, what is wrong with each target').conflicts([
        'worker',
        'watch',
      ]),
    )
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
    .addOption(new Option('--replan', 'carry an unfinished run on with its changed spec').conflicts('keepPlan'))
    .option('--keep-plan', 'finish an unfinished run with the spec that it froze')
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

  program
    .command('waive')
    .description("let one target's change skip one check, on the record")
    .argument(...NAMED_LOOP)
    .argument('<id>', 'the target')
    .argument('<check>', "the check's name")
    .requiredOption('--why <text>', 'the reason, for the ledger')
    .option(...STATE_FILE)
    .addHelpText('after', examples('create-loop waive lint src/legacy.js size --why "It is generated code"'))
    .action(lazy(() => import('../waive.ts')));

  program
    .command('repeat')
    .description('give one prompt to N fresh conversations, one after another')
    .argument('<n>', 'how many', positiveInteger)
    .argument('<prompt>', 'the prompt')
    .addOption(agentOption())
    .addOption(new Option('--model <model>', "the agent's model").conflicts('worker'))
    .option('--worker <command>', 'a command that gets the prompt on stdin')
    .option('--name <name>', 'what status, pause and the other controls call it', slug, 'repeat')
    .option('--timeout <duration>', 'for one iteration (default: 30m)', duration)
    .option('--json', 'print the result as JSON; progress goes to stderr')
    .addHelpText('after', examples('create-loop repeat 5 "Find one flaky test and fix it" --agent claude'))
    .action(lazy(() => import('../repeat.ts')));
}
