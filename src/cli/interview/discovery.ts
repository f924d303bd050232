import { select } from '@inquirer/prompts';
import { lineKeyWarning, readTrial } from '../../interview/trial.ts';
import { readOnlyWarning } from '../../interview/warnings.ts';
import { QUESTIONS } from '../../spec/resolve.ts';
import type { DiscoveryCommand } from '../../spec/schema.ts';
import { NEEDS_ANSWER } from './field-prompt.ts';
import type { Session } from './session.ts';
import { askText } from './text-prompt.ts';
import { runTrial, setCommands } from './trial.ts';

const FIELD = 'target_discovery_command';
const HINT = `It prints JSON, or one target a line. A paste of several lines is one command.
e.g. gh pr list --search status:failure --limit 500 --json number,title`;

const commandsOf = (session: Session): DiscoveryCommand[] => session.resolve().valid[FIELD] ?? [];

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
    warning: (answer) => readOnlyWarning(answer) ?? session.preview(FIELD, answer).warning,
  });
  if (!run) return [];
  // The old command's `ok_exit_codes` and `select` may not suit the new one. Its format stays, since the key relies on it.
  if (earlier?.format) return [{ ...earlier, run }];
  return [run === earlier?.run ? earlier : { run, ok_exit_codes: [0] }];
}

function replaceCommands(session: Session, commands: DiscoveryCommand[]): void {
  if (JSON.stringify(commands) === JSON.stringify(commandsOf(session))) return;
  setCommands(session, commands);
  session.set('sample', undefined);
  session.trial = undefined;
}

async function editCommands(session: Session): Promise<void> {
  const [first, ...others] = commandsOf(session);
  const commands = await askCommand(session, first);
  for (const other of others) commands.push(...(await askCommand(session, other, true)));
  replaceCommands(session, commands);
}

const ACTIONS = {
  try: 'Try it now',
  retry: 'Try it again',
  skip: 'Go on without a trial',
  keep: 'Yes, go on',
  edit: 'Change the command',
  add: 'Add another command, whose targets are merged in',
};

function menuFor({ trial }: Session): { message: string; actions: (keyof typeof ACTIONS)[] } {
  if (trial) return { message: 'Are those the targets?', actions: ['keep', 'edit', 'add'] };
  if (trial === null) return { message: 'What now?', actions: ['edit', 'retry', 'skip'] };
  return { message: 'Try the command, to see what comes back?', actions: ['try', 'skip', 'edit', 'add'] };
}

/** Offers to try or edit the discovery commands, until the user moves on. Nothing runs without the user's consent. */
export async function offerTrial(session: Session): Promise<void> {
  for (;;) {
    const { message, actions } = menuFor(session);
    const action = await select({ message, choices: actions.map((value) => ({ value, name: ACTIONS[value] })) });
    if (action === 'keep' || action === 'skip') break;
    if (action === 'edit') await editCommands(session);
    else if (action === 'add') {
      replaceCommands(session, [...commandsOf(session), ...(await askCommand(session, undefined, true))]);
    } else {
      session.trial = await runTrial(session, commandsOf(session));
      const warning = session.trial && !readTrial(session.trial).isJson && lineKeyWarning(session.trial);
      if (warning) session.say(warning, 'yellow');
    }
  }
  session.trial ??= null;
}

export async function askDiscovery(session: Session): Promise<void> {
  await editCommands(session);
  await offerTrial(session);
}
