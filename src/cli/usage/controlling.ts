import type { Command } from 'commander';
import type { ControlRequest } from '../../engine/control/requests.ts';
import { UsageError } from '../../sys/errors.ts';
import { examples, lazy } from './helpers.ts';
import { LOOP_ARGUMENT } from './options.ts';

interface Flags {
  repo?: string;
  now?: boolean;
}

const send = lazy(() => import('../control.ts'));

function budgetRequest(text = ''): ControlRequest {
  if (!/^[+-]?\d{1,9}$/.test(text)) throw new UsageError('Give N to set the rounds left, or +N or -N to shift them.');
  return { action: /^\d/.test(text) ? 'set_budget' : 'shift_budget', rounds: Number(text) };
}

export function addControllingCommands(program: Command): void {
  program.commandsGroup('Steer a run:');

  program
    .command('pause')
    .description('start nothing new until resume')
    .argument(...LOOP_ARGUMENT)
    .addHelpText('after', examples('create-loop pause lint'))
    .action((loop: string | undefined, flags: Flags) => send(loop, { action: 'pause' }, flags));

  program
    .command('resume')
    .description('end a pause, or cancel a pending stop')
    .argument(...LOOP_ARGUMENT)
    .addHelpText('after', examples('create-loop resume lint'))
    .action((loop: string | undefined, flags: Flags) => send(loop, { action: 'resume' }, flags));

  program
    .command('stop')
    .description('end a run after the attempts under way')
    .argument(...LOOP_ARGUMENT)
    .option('--now', 'interrupt them instead; that does not count as a failure')
    .addHelpText('after', examples('create-loop stop lint', 'create-loop stop lint --now'))
    .action((loop: string | undefined, flags: Flags) => send(loop, { action: flags.now ? 'stop_now' : 'stop' }, flags));

  program
    .command('budget')
    .description('set or shift the rounds left after the current one')
    .argument(...LOOP_ARGUMENT)
    .argument('[rounds]', 'N, +N or -N')
    .addHelpText('after', examples('create-loop budget lint 0', 'create-loop budget lint +5'))
    .action((first: string | undefined, second: string | undefined, flags: Flags) =>
      second === undefined ? send(undefined, budgetRequest(first), flags) : send(first, budgetRequest(second), flags),
    );

  program
    .command('replan')
    .description('have a run take up its edited spec, at the next step')
    .argument(...LOOP_ARGUMENT)
    .option('--dry-run', 'only show what would change')
    .addHelpText('after', examples('create-loop replan lint --dry-run'))
    .action(lazy(() => import('../replan.ts')));
}
