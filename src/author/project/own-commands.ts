import { textOf } from '../../sys/files/read.ts';
import { stepsIn, wordsIn } from '../../sys/text/shell-script.ts';
import { withoutLaunchers } from './command-line.ts';
import { type Step, scriptsOf, stepsOf, workspacesOf } from './node.ts';
import { type ToolName, toolIn } from './tools.ts';

/** The scripts that check the whole project, the likeliest first. A build may leave files out. */
const CHECKING_SCRIPTS = [/^lint$/, /^(?!.*(?:fix|watch|staged|build)).*(?:lint|check|types|tsc|biome)/, /^test$/];

/** A command that needs a variable or a pipe cannot be taken out of its script. */
const standsAlone = (command: string): boolean => !/[$`]/.test(command) && wordsIn(command) !== undefined;

/** Keeps the variables before a command, but not a launcher such as `uv run`, which may install packages. */
function direct(command: string): string {
  const own = withoutLaunchers(command);
  const variables = command.slice(0, -own.length).match(/(?<!\S)\w+=\S*/g) ?? [];
  return [...variables, own.replace(/^\S*\//, '')].join(' ');
}

function inScripts(root: string, folder: string, isWanted: (command: string) => boolean): Step[] {
  const names = [...scriptsOf(root, folder).keys()];
  for (const name of CHECKING_SCRIPTS.flatMap((pattern) => names.filter((each) => pattern.test(each)))) {
    const steps = stepsOf(root, folder, name, isWanted).filter(({ command }) => isWanted(command));
    if (steps.length > 0) return steps;
  }
  return [];
}

function inMakefile(root: string, isWanted: (command: string) => boolean): Step[] {
  const recipes = [
    ...textOf(root, 'Makefile')
      .replace(/\\\r?\n\s*/g, '')
      .matchAll(/^\t[@-]*(.+)/gm),
  ];
  const commands = recipes.map(([, command = '']) => command.trim()).filter(isWanted);
  const command = commands.find((each) => !each.includes('--fix')) ?? commands[0];
  return command ? [{ folder: '.', command }] : [];
}

/** How the project itself runs a tool: in its package's scripts, or else its Makefile, or else its workspace's packages. */
export function ownCommands(root: string, tool: ToolName): Step[] {
  const isWanted = (command: string): boolean => toolIn(command) === tool && standsAlone(command);
  const found = [
    inScripts(root, '.', isWanted),
    inMakefile(root, isWanted),
    workspacesOf(root).flatMap((folder) => inScripts(root, folder, isWanted)),
  ].find((steps) => steps.length > 0);
  return (found ?? []).map(({ folder, command }) => ({ folder, command: direct(command) }));
}

const SETTINGS_OPTION =
  /\s(?:-c|--(?:config(?:-file|-path)?|rulesdir|ignore-path))[= ]['"]?(?:\.\.?\/)*(\w[\w./-]*)(?![^\s'"])/g;

/** Globs of the files that a tool's options name as its settings. They may have any name, so no rule would know them. */
export function settingsNamedBy(commands: string[]): string[] {
  const checks = commands.flatMap(stepsIn).filter(toolIn);
  return [
    ...new Set(checks.flatMap((command) => [...command.matchAll(SETTINGS_OPTION)].map(([, path]) => `**/${path}`))),
  ];
}
