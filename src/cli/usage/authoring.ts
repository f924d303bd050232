import { type Command, Option } from 'commander';
import { examples, lazy } from './helpers.ts';
import { agentOption, LOOP_ARGUMENT, STATE_FILE } from './options.ts';

export function addAuthoringCommands(program: Command): void {
  program.commandsGroup('Change a loop:');

  program
    .command('validate')
    .description('check answers or a spec, and report every mistake; runs nothing')
    .argument('<file>', 'JSON or YAML, or - for stdin')
    .option('--json', 'print a JSON report on stdout')
    .addHelpText('after', examples('create-loop validate loops/fix-prs.loop.yaml'))
    .action(lazy(() => import('../validate.ts')));

  program
    .command('render')
    .description('rewrite the doc, the driver and any workflow from an edited spec')
    .argument(...LOOP_ARGUMENT)
    .addOption(new Option('--check', 'write nothing, and exit 1 if they have drifted from the spec').conflicts('force'))
    .option('--force', 'discard edits that were made by hand')
    .addHelpText('after', examples('create-loop render fix-prs', 'create-loop render --check'))
    .action(lazy(() => import('../render.ts')));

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
    .command('schema')
    .description('print a JSON Schema')
    .argument(
      '[name]',
      'answers, ledger-row, generate-report, check-report, audit-report, run-report, pilot-report, diff-report, status-report or report',
      'answers',
    )
    .addHelpText('after', examples('create-loop schema > loop.schema.json'))
    .action(lazy(() => import('../schema.ts')));
}
