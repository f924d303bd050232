import { Argument, type Command } from 'commander';
import { examples, LOOP_ARGUMENT, lazy } from './helpers.ts';

const complete = lazy(() => import('../completion/complete.ts'));

export function addIntegratingCommands(program: Command): void {
  program
    .command('workflow')
    .description('write a GitHub Actions workflow that runs the loop on a schedule')
    .argument(...LOOP_ARGUMENT)
    .option('--force', 'discard edits that were made by hand')
    .addHelpText('after', examples('create-loop workflow fix-prs'))
    .action(lazy(() => import('../workflow.ts')));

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

  program
    .command('__complete', { hidden: true })
    .argument('[words...]')
    .action((words: string[]) => complete(program, words));
}
