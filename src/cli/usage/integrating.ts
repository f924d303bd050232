import { Argument, type Command, InvalidArgumentError, Option } from 'commander';
import { REPOSITORY_COMMAND } from '../../engine/repositories/messages.ts';
import { examples, lazy, positiveInteger } from './helpers.ts';
import { address, agentOption, duration, LOOP_ARGUMENT, TASK_QUEUE, WORKER, writeModeOption } from './options.ts';

const complete = lazy(() => import('../completion/complete.ts'));

function slug(value: string): string {
  if (/^[a-z\d]+(-[a-z\d]+)*$/.test(value)) return value;
  throw new InvalidArgumentError('Give a kebab-case name, such as tidy-docs.');
}

export function addIntegratingCommands(program: Command): void {
  program.commandsGroup('Use with other tools:');

  program
    .command('workflow')
    .description('write a GitHub Actions workflow that runs the loop on a schedule')
    .argument(...LOOP_ARGUMENT)
    .option('--force', 'discard edits that were made by hand')
    .addHelpText('after', examples('create-loop workflow fix-prs'))
    .action(lazy(() => import('../workflow.ts')));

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

  program
    .command('skill')
    .description('let a coding agent design loops with you')
    .addHelpText('after', examples('create-loop skill install'))
    .command('install')
    .description('put the create-loop skill where claude, codex, opencode and pi find it')
    .option('--user', 'for all of your projects, instead of this folder')
    .option('--force', 'replace a skill that was edited by hand')
    .addHelpText('after', examples('create-loop skill install', 'create-loop skill install --user'))
    .action(lazy(() => import('../skill.ts')));

  program
    .command('mcp')
    .description('serve tools for making, checking and steering loops to an agent, over stdio')
    .option('--allow-run', 'also let it start runs')
    .addHelpText('after', examples('claude mcp add create-loop -- create-loop mcp'))
    .action(lazy(() => import('../mcp.ts')));

  program
    .command('completion')
    .description('print a script that completes commands, options, loops and ids')
    .addArgument(new Argument('<shell>', 'your shell').choices(['bash', 'zsh', 'fish']))
    .addHelpText('after', examples('eval "$(create-loop completion bash)"', 'create-loop completion fish | source'))
    .action(lazy(() => import('../completion/scripts.ts')));

  program.command(REPOSITORY_COMMAND, { hidden: true }).action(lazy(() => import('../repository.ts')));

  program
    .command('__complete', { hidden: true })
    .argument('[words...]')
    .action((words: string[]) => complete(program, words));
}
