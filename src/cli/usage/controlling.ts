import { type Command, InvalidArgumentError } from 'commander';
import type { ControlRequest } from '../../engine/control/requests.ts';
import { examples, LOOP_ARGUMENT, lazy } from './helpers.ts';
import { NAMED_LOOP } from './running.ts';

const send = lazy(() => import('../control.ts'));

function budgetRequest(text: string): ControlRequest {
  if (!/^[+-]?\d{1,9}$/.test(text)) throw new InvalidArgumentError('Give N to set it, or +N or -N to shift it.');
  return { action: /^\d/.test(text) ? 'set_budget' : 'shift_budget', rounds: Number(text) };
}

export function addControllingCommands(program: Command): void {
  program
    .command('status')
    .description('say whether a run is going, and what it is working on')
    .argument(...LOOP_ARGUMENT)
    .option('--all', 'every loop in the project')
    .option('--json', 'print it as JSON')
    .addHelpText('after', examples('create-loop status lint --json'))
    .action(lazy(() => import('../status.ts')));

  program
    .command('attach')
    .description('watch and steer the run that is going, or look through the last one')
    .argument(...LOOP_ARGUMENT)
    .addHelpText('after', examples('create-loop attach lint'))
    .action(lazy(() => import('../attach/attach.ts')));

  program
    .command('pause')
    .description('start nothing new until resume')
    .argument(...LOOP_ARGUMENT)
    .addHelpText('after', examples('create-loop pause lint'))
    .action((loop?: string) => send(loop, { action: 'pause' }));

  program
    .command('resume')
    .description('end a pause, or cancel a pending stop')
    .argument(...LOOP_ARGUMENT)
    .addHelpText('after', examples('create-loop resume lint'))
    .action((loop?: string) => send(loop, { action: 'resume' }));

  program
    .command('stop')
    .description('end a run after the attempts under way')
    .argument(...LOOP_ARGUMENT)
    .option('--now', 'interrupt them instead; that does not count as a failure')
    .addHelpText('after', examples('create-loop stop lint', 'create-loop stop lint --now'))
    .action((loop: string | undefined, { now }: { now?: boolean }) =>
      send(loop, { action: now ? 'stop_now' : 'stop' }),
    );

  program
    .command('budget')
    .description('set or shift the rounds left after the current one')
    .argument(...NAMED_LOOP)
    .argument('<rounds>', 'N, +N or -N', budgetRequest)
    .addHelpText('after', examples('create-loop budget lint 0', 'create-loop budget lint +5'))
    .action((loop: string, request: ControlRequest) => send(loop, request));

  program
    .command('replan')
    .description('have a run take up its edited spec, at the next step')
    .argument(...LOOP_ARGUMENT)
    .option('--dry-run', 'only show what would change')
    .addHelpText('after', examples('create-loop replan lint --dry-run'))
    .action(lazy(() => import('../replan.ts')));

  program
    .command('logs')
    .description("show the last run's events and its workers' output")
    .argument(...LOOP_ARGUMENT)
    .argument('[id]', 'only this target')
    .option('-f, --follow', 'keep printing until the run ends')
    .addHelpText('after', examples('create-loop logs lint --follow', 'create-loop logs lint src/tax.js'))
    .action(lazy(() => import('../logs.ts')));
}
