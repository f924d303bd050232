import type { Command } from 'commander';
import { examples, lazy } from './helpers.ts';

export function addWorkingCommands(program: Command): void {
  program.commandsGroup('Inside an attempt:');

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
}
