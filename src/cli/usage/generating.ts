import type { Command } from 'commander';
import { UsageError } from '../../sys/errors.ts';
import { didYouMean } from '../../sys/text/phrases.ts';
import type { GenerateFlags } from '../generate.ts';
import { examples, lazy } from './helpers.ts';

const generate = lazy(() => import('../generate.ts'));

function unknownWord(program: Command, word: string): UsageError {
  const isFlag = word.startsWith('-');
  const known = isFlag ? program.options.map(({ long = '' }) => long) : program.commands.map((each) => each.name());
  const hint = /\.(json|ya?ml)$/i.test(word)
    ? ` To use it as answers, write --answers ${word}.`
    : didYouMean(word, known);
  return new UsageError(`Unknown ${isFlag ? 'option' : 'command'} "${word}".${hint} See create-loop --help.`);
}

/** What `create-loop` does with no command. */
export function addGenerating(program: Command): void {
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
