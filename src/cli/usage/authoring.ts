import { type Command, Option } from 'commander';
import { UsageError } from '../../sys/errors.ts';
import { didYouMean } from '../../sys/text/phrases.ts';
import type { GenerateFlags } from '../generate.ts';
import { examples, LOOP_ARGUMENT, lazy } from './helpers.ts';

const generate = lazy(() => import('../generate.ts'));

function unknownWord(program: Command, word: string): UsageError {
  const isFlag = word.startsWith('-');
  const known = isFlag ? program.options.map(({ long = '' }) => long) : program.commands.map((each) => each.name());
  const hint = /\.(json|ya?ml)$/i.test(word)
    ? ` To use it as answers, write --answers ${word}.`
    : didYouMean(word, known);
  return new UsageError(`Unknown ${isFlag ? 'option' : 'command'} "${word}".${hint} See create-loop --help.`);
}

function addGenerating(program: Command): void {
  program
    .description('Make a loop: a spec, a doc and a driver. With no options, an interview asks what it needs.')
    .usage('[options]\n       create-loop <command> [options]')
    .option('--answers <file>', 'JSON or YAML answers, or - for stdin; on a terminal, what is open is asked')
    .option('--preset <name>', 'start from a preset; --answers is laid over it')
    .option('--accept-criteria', 'take the success criteria that the preset proposes')
    .option('--out <dir>', 'the folder for the three files (default: the nearest loops/, or a new one here)')
    .option('--templates <dir>', 'a folder with your own doc.md.hbs or driver.sh.hbs; the spec remembers it')
    .option('--sample', 'run the discovery command once, and put a sample in the doc')
    .option('--dry-run', 'show the summary and the files, and write nothing')
    .option('--force', 'replace files that exist with other content')
    .option('--json', 'print a JSON report on stdout, and never ask')
    .addHelpText(
      'after',
      examples(
        'create-loop',
        'create-loop --preset eslint',
        'create-loop --answers answers.yaml --sample',
        'create-loop run',
      ),
    )
    .helpCommand(true)
    // Otherwise commander would report --worker, not the misspelt command, in `create-loop rnu --worker x`.
    .allowUnknownOption()
    .argument('[words...]')
    .action(([word]: string[], options: GenerateFlags) => {
      if (word !== undefined) throw unknownWord(program, word);
      return generate(options);
    })
    // Otherwise `create-loop --dry-run run` would ignore the flag and start a real run.
    .hook('preSubcommand', (_program, command) => {
      const flag = program.options.find((option) => program.getOptionValueSource(option.attributeName()) === 'cli');
      if (!flag) return;
      throw new UsageError(`${flag.long} cannot come before "${command.name()}". A command's options follow its name.`);
    });
}

export function addAuthoringCommands(program: Command): void {
  addGenerating(program);

  program
    .command('presets')
    .description('list the ready-made loops, those that fit this folder first')
    .option('--json', 'print the list as JSON')
    .addHelpText('after', examples('create-loop presets', 'create-loop --preset eslint'))
    .action(lazy(() => import('../presets.ts')));

  program
    .command('validate')
    .description('check answers or a spec, and report every mistake; runs nothing')
    .argument('<file>', 'JSON or YAML, or - for stdin')
    .option('--json', 'print a JSON report on stdout')
    .addHelpText('after', examples('create-loop validate loops/fix-prs.loop.yaml'))
    .action(lazy(() => import('../validate.ts')));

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

  program
    .command('render')
    .description('rewrite the doc, the driver and any workflow from an edited spec')
    .argument(...LOOP_ARGUMENT)
    .addOption(new Option('--check', 'write nothing, and exit 1 if they have drifted from the spec').conflicts('force'))
    .option('--force', 'discard edits that were made by hand')
    .addHelpText('after', examples('create-loop render fix-prs', 'create-loop render --check'))
    .action(lazy(() => import('../render.ts')));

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
}
