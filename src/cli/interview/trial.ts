import { confirm, select } from '@inquirer/prompts';
import { LoopError } from '../../errors.ts';
import {
  describeTrial,
  looksLikeFindings,
  proposeSelects,
  type Trial,
  tryCommand,
  tryForFindings,
} from '../../interview/trial.ts';
import { hasDefaultExitCodes } from '../../spec/formats.ts';
import { runtimeSchema } from '../../spec/runtime.ts';
import type { DiscoveryCommand } from '../../spec/schema.ts';
import { isFormatted } from '../../targets/run-for-findings.ts';
import { lastLines, oneLine } from '../../text/phrases.ts';
import type { Session } from './session.ts';

/** Ctrl-C outside a prompt, under the name that Inquirer gives it inside one. */
class Interrupted extends Error {
  override name = 'ExitPromptError';
}

/** Saves commands in the shortest form that means the same. */
export function setCommands(session: Session, commands: DiscoveryCommand[]): void {
  const written = commands.map((command) => {
    const { run, select, format, report, ok_exit_codes } = command;
    const extras = {
      ...(select && { select }),
      ...(format && { format }),
      ...(report && { report }),
      ...(!hasDefaultExitCodes(command) && { ok_exit_codes }),
    };
    return Object.keys(extras).length > 0 ? { run, ...extras } : run;
  });
  session.set('target_discovery_command', written.length === 1 ? written[0] : written);
}

async function runUntilInterrupted<Command extends DiscoveryCommand, Result>(
  session: Session,
  command: Command,
  run: (command: Command, options: Parameters<typeof tryCommand>[1]) => Promise<Result>,
): Promise<Result> {
  const timeoutMs = session.resolve().valid.runtime.discovery_timeout ?? runtimeSchema.parse({}).discovery_timeout;
  const controller = new AbortController();
  const interrupt = (): void => controller.abort(new Interrupted());
  process.on('SIGINT', interrupt);
  try {
    session.say(`Running ${oneLine(command.run, 70)}`);
    return await run(command, { root: session.root, signal: controller.signal, timeoutMs });
  } finally {
    process.off('SIGINT', interrupt);
  }
}

/** Runs one command, and fills in the `ok_exit_codes` and `select` that it turns out to need. */
async function tryAndAdjust(session: Session, command: DiscoveryCommand): Promise<Trial['outputs'][number]> {
  if (isFormatted(command)) return { text: '', findings: await runUntilInterrupted(session, command, tryForFindings) };
  const { text, exitCode, stderr } = await runUntilInterrupted(session, command, tryCommand);
  if (!command.ok_exit_codes.includes(exitCode)) {
    const printed = [text, stderr].flatMap((output) => oneLine(lastLines(output, 3), 200) || []);
    session.say(`It exited ${exitCode}, and printed ${printed.length ? `this:\n${printed.join('\n')}` : 'nothing.'}`);
    const message = `Is exit ${exitCode} normal for it, as when a linter finds something or grep finds nothing?`;
    const isNormal = await confirm({ message, default: looksLikeFindings(text, session.root, command.select) });
    if (!isNormal) throw new LoopError('A run would stop here: the list is unknown.');
    command.ok_exit_codes = [...command.ok_exit_codes, exitCode];
  }
  const paths = command.select ? [] : proposeSelects(text);
  if (paths.length > 0) {
    command.select = await select<string | undefined>({
      message: 'It printed one object. Which list in it holds the targets?',
      choices: [
        ...paths.map((path) => ({ name: oneLine(path), value: path })),
        { name: 'None: the object is itself a target', value: undefined },
      ],
    });
  }
  return { text, select: command.select };
}

/** Tries every discovery command and shows what came back. `null` if one failed. */
export async function runTrial(session: Session, commands: DiscoveryCommand[]): Promise<Trial | null> {
  const trial: Trial = { outputs: [], root: session.root };
  try {
    for (const command of commands) trial.outputs.push(await tryAndAdjust(session, command));
  } catch (error) {
    if (!(error instanceof LoopError)) throw error;
    session.say(error.message, 'red');
    return null;
  }
  setCommands(session, commands);
  session.say(describeTrial(trial));
  return trial;
}
