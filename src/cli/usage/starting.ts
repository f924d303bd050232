import { type Command, InvalidArgumentError, Option } from 'commander';
import { collect, examples, lazy, positiveInteger } from './helpers.ts';
import {
  address,
  agentOption,
  duration,
  LOOP_ARGUMENT,
  nonEmpty,
  STATE_FILE,
  TASK_QUEUE,
  WORKER,
  writeModeOption,
} from './options.ts';

function roundLimit(value: string): number | 'unbounded' {
  return value === 'unbounded' ? value : positiveInteger(value);
}

function heartbeatTimeout(value: string): number {
  if (duration(value) >= 10_000) return duration(value);
  throw new InvalidArgumentError("Give 10s or more, which leaves time to end a lost worker's processes.");
}

/** Rejects a value that looks like a flag, which means that the file name was left out. */
function fileName(value: string): string {
  if (value.startsWith('-')) throw new InvalidArgumentError('Give the name of a file, such as report.html.');
  return nonEmpty(value);
}

export function addStartingCommands(program: Command): void {
  program.commandsGroup('Start here:');

  program
    .command('presets')
    .description('list the ready-made loops, those that fit this folder first')
    .option('--json', 'print the list as JSON')
    .addHelpText('after', examples('create-loop presets', 'create-loop --preset eslint'))
    .action(lazy(() => import('../presets.ts')));

  program
    .command('audit')
    .description("test the loop's gates with the shortcuts that workers take, changing nothing")
    .argument(...LOOP_ARGUMENT)
    .option('--json', 'print the trials as JSON on stdout, and the table on stderr')
    .addHelpText('after', examples('create-loop audit', 'create-loop audit lint --json'))
    .action(lazy(() => import('../audit.ts')));

  program
    .command('pilot')
    .description('try a few targets through the real gates, land nothing, and estimate the whole run')
    .argument(...LOOP_ARGUMENT)
    .option('--count <n>', 'the targets to try (default: 3)', positiveInteger)
    .option(...WORKER)
    .addOption(agentOption())
    .option('--only <id>', 'choose among this target, or those that match a glob; repeatable', collect)
    .option(...STATE_FILE)
    .option('--json', 'print the result as JSON; progress goes to stderr')
    .addHelpText('after', examples('create-loop pilot', 'create-loop pilot lint --count 10 --agent claude'))
    .action(lazy(() => import('../pilot.ts')));

  program
    .command('run')
    .description('work on the targets until they are gone, stuck or blocked')
    .argument(...LOOP_ARGUMENT)
    .option(...WORKER)
    .addOption(agentOption())
    .addOption(
      new Option('--diagnose', 'ask the agent, read-only and in a copy, what is wrong with each target').conflicts([
        'worker',
        'watch',
      ]),
    )
    .addOption(writeModeOption())
    .option('--max-rounds <n>', 'stop after this many rounds, or "unbounded"', roundLimit)
    .option('--parallel <n>', 'attempts at once', positiveInteger)
    .option('--only <id>', 'work on this target alone, or on those that match a glob; repeatable', collect)
    .option('--limit <n>', 'work on this many targets at most', positiveInteger)
    .option(...STATE_FILE)
    .option('--skip-local-check', 'do not run the tests at the end')
    .option('--once', 'make one pass, as for cron; exit 0 if all that is left is waiting')
    .option('--watch', 'keep going when the list is empty, and ride out a failed discovery')
    .addOption(new Option('--replan', 'carry an unfinished run on with its changed spec').conflicts('keepPlan'))
    .option('--keep-plan', 'finish an unfinished run with the spec that it froze')
    .option('--temporal <address>', "hand the attempts to a Temporal server's workers", address)
    .option(...TASK_QUEUE)
    .option('--heartbeat-timeout <duration>', 'how long such a worker may be silent (default: 30s)', heartbeatTimeout)
    .option('--json', 'print the result as JSON; progress goes to stderr')
    .addHelpText(
      'after',
      examples('create-loop run', `create-loop run lint --worker 'npx eslint --fix "$LOOP_TARGET_ID"' --parallel 4`),
    )
    .action(lazy(() => import('../run.ts')));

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
