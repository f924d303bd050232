import type { Command } from 'commander';
import { CATALOGUE } from '../../author/presets/catalogue.ts';
import { jsonSchemas } from '../../report/schemas/json-schemas.ts';
import { BUILT_IN_AGENTS } from '../../spec/agent.ts';
import { listSlugs } from '../../spec/locate.ts';
import { knownRepositories } from '../../spec/repositories.ts';
import { findStore } from '../../state/find-store.ts';
import { replayJournal } from '../../state/journal/replay.ts';
import { EXIT } from '../../sys/errors.ts';

/** The targets of the last run. Completing must not run a discovery. */
async function knownIds(loop: string | undefined): Promise<string[]> {
  const store = await findStore(loop);
  const run = store.runs().at(-1);
  if (!run) return [];
  const { targets, totals } = await replayJournal(store.journalPath(run));
  return [...targets.keys(), ...(totals?.outside?.needs_person.map(({ id }) => id) ?? [])];
}

/** The source of completions for each option or argument name. */
const VALUES: Record<string, (loop?: string) => string[] | Promise<string[]>> = {
  loop: () => listSlugs(),
  agent: () => [...BUILT_IN_AGENTS],
  preset: () => Object.keys(CATALOGUE),
  id: knownIds,
  only: knownIds,
  run: async (loop) => (await findStore(loop)).runs(),
  target: knownIds,
  async repo(loop) {
    const { root, name } = await findStore(loop);
    return knownRepositories(root, name).map((each) => each.name);
  },
};

/** The words that could follow `typed`. */
async function candidates(program: Command, typed: string[], isOption: boolean): Promise<readonly string[]> {
  let command = program;
  const operands: string[] = [];
  for (let index = 0; index < typed.length; index++) {
    const word = typed[index] as string;
    const option = command.options.find(({ long, short }) => word === long || word === short);
    const subcommand = command.commands.find((each) => each.name() === word);
    if (option?.required && ++index === typed.length)
      return option.argChoices ?? VALUES[option.name()]?.(operands[0]) ?? [];
    if (subcommand) command = subcommand;
    else if (!word.startsWith('-')) operands.push(word);
  }
  const help = command.createHelp();
  if (isOption) return help.visibleOptions(command).flatMap(({ long }) => long ?? []);
  if (command.commands.length > 0) return help.visibleCommands(command).map((each) => each.name());
  if (command.name() === 'schema') return [...jsonSchemas().keys()];
  const argument =
    command.registeredArguments[operands.length] ?? command.registeredArguments.find((each) => each.variadic);
  return argument?.argChoices ?? VALUES[argument?.name() ?? '']?.(operands[0]) ?? [];
}

/** Prints what the last of `words` could be completed to, one a line. */
export default async function complete(program: Command, words: string[]): Promise<number> {
  const current = words.at(-1) ?? '';
  const found = await candidates(program, words.slice(0, -1), current.startsWith('-'));
  const fitting = found.filter((word) => word.startsWith(current) && !/\p{Cc}/u.test(word));
  process.stdout.write(fitting.map((word) => `${word}\n`).join(''));
  return EXIT.done;
}
