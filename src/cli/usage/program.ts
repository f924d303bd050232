import { Command } from 'commander';
import { addAuthoringCommands } from './authoring.ts';
import { addControllingCommands } from './controlling.ts';
import { addDecidingCommands } from './deciding.ts';
import { addGenerating } from './generating.ts';
import { addInspectingCommands } from './inspecting.ts';
import { addIntegratingCommands } from './integrating.ts';
import { addStartingCommands } from './starting.ts';
import { addWorkingCommands } from './working.ts';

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
  return program.helpCommand(true);
}
