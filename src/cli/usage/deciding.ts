import type { Command } from 'commander';
import { examples, lazy } from './helpers.ts';
import { LOOP_ARGUMENT, STATE_FILE } from './options.ts';

/** The commands that speak for a person. */
export function addDecidingCommands(program: Command): void {
  program.commandsGroup('Decide, as a person:');

  program
    .command('approve')
    .description('let held changes land, once they pass the gates again')
    .argument(...LOOP_ARGUMENT)
    .argument('[id...]', 'the targets')
    .option('--all', 'every target that waits for approval')
    .option(...STATE_FILE)
    .addHelpText('after', examples('create-loop approve lint src/tax.js', 'create-loop approve lint --all'))
    .action(lazy(() => import('../approve.ts')));

  program
    .command('reject')
    .description('send a held change back to a worker, with a note')
    .argument(...LOOP_ARGUMENT)
    .argument('[id]', 'the target')
    .requiredOption('--why <text>', 'what should be different')
    .option(...STATE_FILE)
    .addHelpText('after', examples('create-loop reject lint src/tax.js --why "Keep the rounding as it is"'))
    .action(lazy(() => import('../reject.ts')));

  program
    .command('takeover')
    .description('work on one target yourself, from its last change and through the same gates')
    .argument(...LOOP_ARGUMENT)
    .argument('[id]', 'the target')
    .option('--agent <name>', "open this agent's own interface instead of a shell")
    .option(...STATE_FILE)
    .option('--json', 'print the result as run --json does')
    .addHelpText(
      'after',
      examples('create-loop takeover lint src/tax.js', 'create-loop takeover lint src/tax.js --agent claude'),
    )
    .action(lazy(() => import('../takeover.ts')));

  program
    .command('reset')
    .description('give stuck or blocked targets a new start')
    .argument(...LOOP_ARGUMENT)
    .argument('[id...]', 'the targets')
    .option('--all', 'every target that is stuck or blocked')
    .option('--symptom <text>', 'those of them whose symptom has this text')
    .option('--why <text>', 'a note for their next attempts')
    .option(...STATE_FILE)
    .addHelpText(
      'after',
      examples(
        'create-loop reset fix-prs 7 9',
        'create-loop reset jobs --symptom 503',
        'create-loop reset lint --all --why "The parser is fixed now"',
      ),
    )
    .action(lazy(() => import('../reset.ts')));

  program
    .command('waive')
    .description("let one target's change skip one check or guard, on the record")
    .argument(...LOOP_ARGUMENT)
    .argument('[id]', 'the target')
    .argument('[check]', 'the name of the check or guard')
    .requiredOption('--why <text>', 'the reason, for the ledger')
    .option(...STATE_FILE)
    .addHelpText('after', examples('create-loop waive lint src/legacy.js size --why "It is generated code"'))
    .action(lazy(() => import('../waive.ts')));

  program
    .command('undo')
    .description('revert what landed, with new commits, and block those targets')
    .argument(...LOOP_ARGUMENT)
    .argument('[id...]', 'the targets (default: all that the last run helped)')
    .option('--run <id>', 'this run instead of the last')
    .option(...STATE_FILE)
    .addHelpText('after', examples('create-loop undo lint', 'create-loop undo lint src/tax.js'))
    .action(lazy(() => import('../undo.ts')));
}
