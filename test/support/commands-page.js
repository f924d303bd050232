const INTRODUCTION = `# Commands

<!-- Generated from src/cli/usage by \`npm run docs\`. -->

Add \`--help\` to any command for examples. \`loop\` is a slug in \`loops/\` or a spec's path, and \`[loop]\` may be left out if there is only one.
\`id\` names a target. \`--json\` prints the result as JSON on stdout.`;

/** The introduction explains these. */
const EXPLAINED = ['loop', 'id', 'json'];

/** An option that this many commands share is described once. */
const SHARED_BY = 2;

const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}`.replace(/\.?$/, '.');
const escaped = (text) => text.replace(/[<*]/g, '\\$&');
const optionsOf = (command) => command.options.filter((option) => option.name() !== 'version');

/** The commands that do something: `skill install`, and not `skill`. */
export function commandsOf(parent) {
  return parent
    .createHelp()
    .visibleCommands(parent)
    .filter((command) => command.name() !== 'help')
    .flatMap((command) => (command.commands.length > 0 ? commandsOf(command) : command));
}

/** The text of docs/commands.md. */
export function commandsPage(program) {
  const help = program.createHelp();
  const commands = commandsOf(program);
  const item = (option) =>
    `- \`${option.flags}\`${option.mandatory ? ' (required)' : ''}: ${escaped(help.optionDescription(option))}`;
  const items = commands.flatMap((command) => optionsOf(command).filter(isUnexplained).map(item));
  const shared = new Set(items.filter((line) => items.filter((other) => other === line).length >= SHARED_BY));
  const topOf = (command) => (command.parent === program ? command : command.parent);

  function section(command) {
    const options = optionsOf(command);
    const brief = options.filter((option) => !isUnexplained(option) || shared.has(item(option)));
    const usage = [
      ...new Set([topOf(command).name(), command.name()]),
      ...command.registeredArguments.map((argument) => {
        const name = `${argument.name()}${argument.variadic ? '...' : ''}`;
        return argument.required ? `<${name}>` : `[${name}]`;
      }),
      ...brief.map(({ long }) => `[${long}]`),
    ];
    const details = [
      ...command.registeredArguments
        .filter(isUnexplained)
        .map((argument) => `- \`${argument.name()}\`: ${escaped(help.argumentDescription(argument))}`),
      ...options.filter((option) => !brief.includes(option)).map(item),
    ];
    return [`**\`${usage.join(' ')}\`** ${sentence(command.description())}`, details.join('\n')];
  }

  const headings = new Set(commands.map((command) => topOf(command).helpGroup()));
  const blocks = [
    INTRODUCTION,
    'Several commands take these:',
    [...shared].join('\n'),
    '## With no command',
    program.description(),
    optionsOf(program).map(item).join('\n'),
    ...[...headings].flatMap((heading) => [
      `## ${heading.replace(/:$/, '')}`,
      ...commands.filter((command) => topOf(command).helpGroup() === heading).flatMap(section),
    ]),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

function isUnexplained(optionOrArgument) {
  return !EXPLAINED.includes(optionOrArgument.name());
}
