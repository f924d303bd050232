import { type Command, InvalidArgumentError, Option } from 'commander';
import { parseDuration } from '../../sys/text/duration.ts';
import { collect, examples, LOOP_ARGUMENT, lazy, positiveInteger } from './helpers.ts';

export const NAMED_LOOP = ['<loop>', "a slug in loops/, or a spec's path"] as const;
export const STATE_FILE = ['--state-file <path>', "a ledger to use instead of the spec's"] as const;
const WORKER = ['--worker <command>', "the command that works on one target, instead of the spec's worker"] as const;
const TASK_QUEUE = ['--task-queue <name>', "Temporal's task queue (default: create-loop/<slug>)"] as const;

function roundLimit(value: string): number | 'unbounded' {
  return value === 'unbounded' ? value : positiveInteger(value);
}

function agentOption(): Option {
  return new Option('--agent <name>', 'claude, codex, opencode, pi, gemini, or "acp:PROGRAM ARGS"').conflicts('worker');
}

function writeModeOption(): Option {
  const option = new Option('--write-mode <mode>', "narrow the spec's write mode, or settle choose_each_run");
  return option.choices(['diagnostic_only', 'worker_owned_writes']);
}

function address(value: string): string {
  if (/^([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?$/i.test(value)) return value;
  throw new InvalidArgumentError('Give a host and a port, such as localhost:7233.');
}

function heartbeatTimeout(value: string): number {
  if (duration(value) >= 10_000) return duration(value);
  throw new InvalidArgumentError("Give 10s or more, which leaves time to end a lost worker's processes.");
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
    .command('diff')
    .description("show what landed in the last run, or one target's landed, held or refused change")
    .argument(...LOOP_ARGUMENT)
    .argument('[id]', 'only this target')
    .option('--run <id>', 'this run instead of the last')
    .option(...STATE_FILE)
    .option('--json', 'print the changes as JSON')
    .addHelpText('after', examples('create-loop diff lint', 'create-loop diff lint src/tax.js'))
    .action(lazy(() => import('../diff.ts')));

  program
    .command('learn')
    .description('have a read-only agent propose checks from the refused attempts, and add those that you accept')
    .argument(...LOOP_ARGUMENT)
    .addOption(agentOption())
    .option(...STATE_FILE)
    .option('--json', 'only print the proposals, as JSON')
    .addHelpText('after', examples('create-loop learn', 'create-loop learn lint --agent codex'))
    .action(lazy(() => import('../learn.ts')));

  program
    .command('worker')
    .description('make the attempts that "run --temporal" hands out, with the spec in this checkout')
    .argument(...LOOP_ARGUMENT)
    .requiredOption('--temporal <address>', "the Temporal server's host and port", address)
    .option(...TASK_QUEUE)
    .option('--parallel <n>', 'attempts at once on this machine', positiveInteger)
    .option(...WORKER)
    .addOption(agentOption())
    .addOption(writeModeOption())
    .addHelpText('after', examples('create-loop worker --temporal localhost:7233 --parallel 5'))
    .action(lazy(() => import('../worker.ts')));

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
