import { select } from '@inquirer/prompts';
import { amendCommand } from '../../author/interview/tools.ts';
import { lineKeyWarning, readTrial } from '../../author/interview/trial.ts';
import { readOnlyWarning, searchScopeWarning } from '../../author/interview/warnings.ts';
import { toolOf } from '../../author/project/command-line.ts';
import { defaultExitCodes, keyFieldsOf } from '../../spec/formats.ts';
import { QUESTIONS } from '../../spec/resolve.ts';
import type { DiscoveryCommand } from '../../spec/schema.ts';
import { commandLine } from '../../sys/text/phrases.ts';
import { NEEDS_ANSWER } from './field-prompt.ts';
import type { Session } from './session.ts';
import { askText } from './text-prompt.ts';
import { runTrial, setCommands } from './trial.ts';

const FIELD = 'target_discovery_command';
const HINT = `A linter, a test runner, a search, or anything that prints JSON or lines.
e.g. ruff check, or gh pr list --limit 500 --json number,title
It is then tried once in this folder, so it must only read.`;

export const commandsOf = (session: Session): DiscoveryCommand[] => session.resolve().valid[FIELD] ?? [];

/** A key that was chosen for a tool's own records, such as `filePath`, would not fit its findings. */
function mayUseFormat(session: Session): boolean {
  const key = session.resolve().valid.target_identity_key ?? [];
  return key.every((field) => keyFieldsOf('findings').includes(field));
}

const withExitCodes = (command: Omit<DiscoveryCommand, 'ok_exit_codes'>): DiscoveryCommand => ({
  ...command,
  ok_exit_codes: defaultExitCodes(command.format),
});

/** Offers the options with which a known tool only reads, and prints a format. */
async function amend(typed: string): Promise<DiscoveryCommand> {
  const amended = withExitCodes(amendCommand(typed));
  if (amended.run === typed) return amended;
  return select({
    message: 'Add the options that a loop needs?',
    choices: [
      {
        value: amended,
        name: commandLine(amended.run),
        description: 'With these, it only reads, and its findings can be counted.',
      },
      { value: withExitCodes({ run: typed }), name: 'No, run it as I typed it' },
    ],
  });
}

async function askCommand(
  session: Session,
  earlier?: DiscoveryCommand,
  isOptional = false,
): Promise<DiscoveryCommand[]> {
  const run = await askText({
    message: QUESTIONS[FIELD],
    hint: isOptional ? `${HINT}\nLeave it empty to do without it.` : HINT,
    initial: earlier?.run,
    validate: (answer) => (answer || isOptional ? undefined : NEEDS_ANSWER),
    warning: (answer) =>
      readOnlyWarning(answer) ?? searchScopeWarning(answer) ?? session.preview(FIELD, answer).warning,
  });
  if (!run) return [];
  if (run === earlier?.run) return [earlier];
  // The key relies on the format, which a trial that lists nothing could not recognise again.
  const isSameTool = earlier?.format && toolOf(run) === toolOf(earlier.run);
  if (isSameTool && session.get('target_identity_key')) return [{ ...earlier, run }];
  return [mayUseFormat(session) ? await amend(run) : { run, ok_exit_codes: [0] }];
}

async function tryCommands(session: Session, { mayRecognise = mayUseFormat(session) } = {}): Promise<void> {
  session.trial = await runTrial(session, commandsOf(session), { mayRecognise });
  const warning = session.trial && !readTrial(session.trial).isJson && lineKeyWarning(session.trial);
  if (warning) session.say(warning, 'yellow');
}

/** A line break may have been pasted where Enter was not meant, and a write could do harm. */
const needsConsent = ({ run }: DiscoveryCommand): boolean => run.includes('\n') || Boolean(readOnlyWarning(run));

async function replaceCommands(session: Session, commands: DiscoveryCommand[]): Promise<void> {
  if (JSON.stringify(commands) === JSON.stringify(commandsOf(session))) return;
  setCommands(session, commands);
  session.set('sample', undefined);
  session.trial = undefined;
  if (!commands.some(needsConsent)) await tryCommands(session);
}

/** Asks for the discovery commands, and tries them if they changed. */
export async function editCommands(session: Session): Promise<void> {
  const [first, ...others] = commandsOf(session);
  const commands = await askCommand(session, first);
  for (const other of others) commands.push(...(await askCommand(session, other, true)));
  await replaceCommands(session, commands);
}

function dropFormats(session: Session): Promise<void> {
  setCommands(
    session,
    commandsOf(session).map(({ run }) => ({ run, ok_exit_codes: [0] })),
  );
  return tryCommands(session, { mayRecognise: false });
}

const ACTIONS = {
  try: 'Try it now',
  retry: 'Try it again',
  skip: 'Go on without a trial',
  keep: 'Yes, go on',
  reword: 'Change the key, name, goal or scope',
  edit: 'Change the command',
  add: 'Add another command, whose targets are merged in',
  plain: 'Read its output as plain records or lines, not as findings',
};
type Action = keyof typeof ACTIONS;

function menuFor(session: Session, hasProposal: boolean): { message: string; actions: Action[] } {
  const { trial } = session;
  const plain: Action[] = commandsOf(session).some(({ format }) => format) ? ['plain'] : [];
  if (hasProposal) return { message: 'Is that right?', actions: ['keep', 'reword', 'edit', 'add', ...plain] };
  if (trial) return { message: 'Are those the targets?', actions: ['keep', 'edit', 'add', ...plain] };
  if (trial === null) return { message: 'What now?', actions: ['edit', 'retry', 'skip', ...plain] };
  return { message: 'Try the command, to see what comes back?', actions: ['try', 'skip', 'edit', 'add'] };
}

/**
 * Offers to try or edit the discovery commands, until the user moves on. `showProposal` may add to what is confirmed,
 * and returns whether it did.
 */
export async function offerTrial(session: Session, showProposal = () => false): Promise<'keep' | 'reword' | 'skip'> {
  for (;;) {
    const { message, actions } = menuFor(session, showProposal());
    const action = await select({ message, choices: actions.map((value) => ({ value, name: ACTIONS[value] })) });
    if (action === 'edit') await editCommands(session);
    else if (action === 'add')
      await replaceCommands(session, [...commandsOf(session), ...(await askCommand(session, undefined, true))]);
    else if (action === 'plain') await dropFormats(session);
    else if (action === 'try' || action === 'retry') await tryCommands(session);
    else {
      session.trial ??= null;
      return action;
    }
  }
}

export async function askDiscovery(session: Session): Promise<void> {
  await editCommands(session);
  await offerTrial(session);
}
