import { Command, Option } from 'commander';
import { addAuthoringCommands } from './authoring.ts';
import { addControllingCommands } from './controlling.ts';
import { addDecidingCommands } from './deciding.ts';
import { addGenerating } from './generating.ts';
import { addInspectingCommands } from './inspecting.ts';
import { addIntegratingCommands } from './integrating.ts';
import { nonEmpty } from './options.ts';
import { addStartingCommands } from './starting.ts';
import { addWorkingCommands } from './working.ts';

/** These are about the spec, which is the same in every repository. */
const ONLY_FOR_WHOLE = ['render', 'workflow', 'worker'];

function addRepoOption({ commands }: Command): void {
  for (const command of commands) {
    if (command.registeredArguments[0]?.name() !== 'loop' || ONLY_FOR_WHOLE.includes(command.name())) continue;
    const option = new Option('--repo <name>', 'only this one of runtime.repositories').argParser(nonEmpty);
    // There, --all means every loop.
    command.addOption(['status', 'report'].includes(command.name()) ? option.conflicts('all') : option);
  }
}

/** Every command and option. `--help`, shell completion and docs/commands.md all come from this, in this order. */
export function createProgram(): Command {
  const program = new Command('create-loop')
    .version(PACKAGE_VERSION)
    .enablePositionalOptions()
    .showHelpAfterError('Add --help to see what this command takes.')
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .exitOverride();
  addGenerating(program);
  addStartingCommands(program);
  addAuthoringCommands(program);
  addInspectingCommands(program);
  addControllingCommands(program);
  addDecidingCommands(program);
  addWorkingCommands(program);
  addIntegratingCommands(program);
  addRepoOption(program);
  return program.helpCommand(true);
}
