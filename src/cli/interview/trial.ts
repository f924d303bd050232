import { confirm, select } from '@inquirer/prompts';
import {
  describeTrial,
  looksLikeFindings,
  proposeSelects,
  type Trial,
  type TrialOptions,
  tryCommand,
  tryForFindings,
  tryForNumbers,
} from '../../author/interview/trial.ts';
import { noMatchExitCodes } from '../../author/project/command-line.ts';
import { mayBeAnswer } from '../../measure/command.ts';
import { median } from '../../measure/numbers/statistics.ts';
import type { FormattedCommand } from '../../measure/run-for-findings.ts';
import { isFormatted } from '../../measure/run-for-findings.ts';
import { formatErrors } from '../../spec/format-rules.ts';
import { defaultExitCodes, hasDefaultExitCodes } from '../../spec/formats.ts';
import { runtimeSchema } from '../../spec/runtime.ts';
import type { DiscoveryCommand } from '../../spec/schema.ts';
import { LoopError } from '../../sys/errors.ts';
import { toJson } from '../../sys/text/json.ts';
import { commandLine, lastLines, oneLine } from '../../sys/text/phrases.ts';
import { askImprove } from './improve.ts';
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
  run: (command: Command, options: TrialOptions) => Promise<Result>,
): Promise<Result> {
  const timeoutMs = session.resolve().valid.runtime.discovery_timeout ?? runtimeSchema.parse({}).discovery_timeout;
  const controller = new AbortController();
  const interrupt = (): void => controller.abort(new Interrupted());
  process.on('SIGINT', interrupt);
  try {
    session.say(`Running ${commandLine(command.run, 70)}`);
    const onWarning = (warning: string): void => session.say(warning, 'yellow');
    return await run(command, { root: session.root, signal: controller.signal, timeoutMs, onWarning });
  } finally {
    process.off('SIGINT', interrupt);
  }
}

function allowExitCodes(command: DiscoveryCommand, codes: number[]): void {
  command.ok_exit_codes = [...new Set([...command.ok_exit_codes, ...codes])];
}

interface Exit {
  exitCode: number;
  text: string;
  stderr: string;
}

async function confirmExitCode(session: Session, { exitCode, text, stderr }: Exit, isLikely: boolean): Promise<void> {
  const printed = [text, stderr].flatMap((output) => oneLine(lastLines(output, 3), 200) || []);
  session.say(`It exited ${exitCode}, and printed ${printed.length ? `this:\n${printed.join('\n')}` : 'nothing.'}`);
  const message = `Is exit ${exitCode} normal for it, as when a linter finds something?`;
  if (!(await confirm({ message, default: isLikely })))
    throw new LoopError('A run would stop here: the list is unknown.');
}

async function sampleNumbers(session: Session, command: FormattedCommand): Promise<Trial['outputs'][number]> {
  session.say('It prints numbers, so it is run a few times, to see how much they vary.');
  const numbers = await runUntilInterrupted(session, command, tryForNumbers);
  return { text: toJson([...numbers].map(([name, values]) => ({ name, value: median(values) }))), numbers };
}

/** Runs one command, and fills in the `format`, `ok_exit_codes` and `select` that it turns out to need. */
async function tryAndAdjust(
  session: Session,
  command: DiscoveryCommand,
  mayRecognise: boolean,
): Promise<Trial['outputs'][number]> {
  if (isFormatted(command) && command.format === 'metrics') return sampleNumbers(session, command);
  if (isFormatted(command)) return { text: '', findings: await runUntilInterrupted(session, command, tryForFindings) };
  const output = await runUntilInterrupted(session, command, tryCommand);
  const { text, exitCode } = output;
  let recognised = mayRecognise ? output.recognised : undefined;
  if (recognised?.numbers) {
    // Only the person knows whether "ticket 17" is a measurement.
    const shown = recognised.numbers.slice(0, 3).map(({ name, value }) => `${oneLine(name, 40)} ${value}`);
    if (exitCode === 0 && (await confirm({ message: `It printed ${shown.join(', ')}. Are those numbers to improve?` })))
      return tryAndAdjust(session, Object.assign(command, { format: 'metrics' }), mayRecognise);
    recognised = undefined;
  }
  if (recognised && exitCode !== 0 && recognised.findings.length === 0)
    throw new LoopError(`It exited ${exitCode}, but its report has no finding. Run it by hand to see why it fails.`);
  command.format = recognised?.format;
  allowExitCodes(command, [...defaultExitCodes(command.format), ...noMatchExitCodes(command.run)]);
  if (!command.ok_exit_codes.includes(exitCode)) {
    if (!mayBeAnswer(command.run, exitCode, text !== '', output.stderr))
      throw new LoopError(`It exited ${exitCode}, so the list is unknown.\n${lastLines(output.stderr, 3)}`.trimEnd());
    await confirmExitCode(
      session,
      output,
      Boolean(recognised) || looksLikeFindings(text, session.root, command.select),
    );
    allowExitCodes(command, [exitCode]);
  }
  if (recognised) return { text: '', findings: recognised.findings };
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
export async function runTrial(
  session: Session,
  commands: DiscoveryCommand[],
  { mayRecognise }: { mayRecognise: boolean },
): Promise<Trial | null> {
  const trial: Trial = { outputs: [], root: session.root };
  try {
    for (const command of commands) trial.outputs.push(await tryAndAdjust(session, command, mayRecognise));
    const [mismatch] = formatErrors(commands);
    if (mismatch) throw new LoopError(`One command ${mismatch.message}`);
  } catch (error) {
    if (!(error instanceof LoopError)) throw error;
    session.say(error.message, 'red');
    return null;
  }
  setCommands(session, commands);
  const formats = [...new Set(commands.flatMap(({ format }) => format ?? []))];
  if (formats.length > 0) session.say(`Its output is read in the format ${formats.join(' and ')}.`);
  session.say(describeTrial(trial));
  await askImprove(session, trial);
  return trial;
}
