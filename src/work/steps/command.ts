import { runOnFiles } from '../../spec/commands/on-files.ts';
import type { CommandOptions } from '../../spec/commands/runner.ts';
import { plainOutput } from '../../spec/commands/variables.ts';
import type { StepResult } from '../../state/checkpoint.ts';
import { messageOf } from '../../sys/errors.ts';
import type { OutputHandlers } from '../../sys/processes/shell.ts';
import { Tail } from '../../sys/processes/tail.ts';
import { parseJson } from '../../sys/text/json.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import type { Attempt } from '../attempt.ts';
import { resultFromExit } from '../symptom.ts';
import { lineBuffer } from './line-buffer.ts';
import { EndAttempt, failure, success } from './result.ts';

export const MAX_VALUE_BYTES = 64 * 1024 * 1024;
const UNPARSED_VALUE_BYTES = 64 * 1024;

export const PARSERS = ['text', 'json', 'lines'] as const;

export interface ShellOptions {
  /** How stdout becomes the value. Without it, the value is only the last 64 KiB. */
  parse?: (typeof PARSERS)[number];
  /** For LOOP_CHANGED_FILES. */
  files?: string[];
}

export const linesOf = (text: string): string[] => text.split(/\r\n?|\n/).filter((line) => line.trim() !== '');

/** As with `$(…)`. A tab or a space at the end stays, since it may stand for an empty cell. */
function trimFinalNewlines(text: string): string {
  let end = text.length;
  while (text[end - 1] === '\n' || text[end - 1] === '\r') end--;
  return text.slice(0, end);
}

function parsed(text: string, parse: ShellOptions['parse']): StepResult {
  if (parse === 'lines') return success(linesOf(text));
  if (parse !== 'json') return success(text);
  try {
    return success(parseJson(text));
  } catch (error) {
    return failure('the output is not JSON', `${messageOf(error)}: ${oneLine(text.slice(0, 200))}`);
  }
}

export async function runShell(
  { runner, cwd, confinement, log }: Attempt,
  command: string,
  { parse, files, context, signal }: ShellOptions & Pick<CommandOptions, 'context' | 'signal'>,
): Promise<StepResult> {
  const stdout = new Tail(parse ? MAX_VALUE_BYTES : UNPARSED_VALUE_BYTES);
  const everything = new Tail(8192);
  const keep = (lines: Buffer): Buffer => {
    everything.write(runner.secrets.mask(lines));
    log(lines);
    return lines;
  };
  const [out, errors] = [lineBuffer((lines) => stdout.write(keep(lines))), lineBuffer(keep)];
  const options: CommandOptions & OutputHandlers = {
    role: 'worker',
    cwd,
    confinement,
    context,
    env: parse && parse !== 'text' ? plainOutput() : undefined,
    signal,
    printsData: true,
    onStdout: out.write,
    onStderr: errors.write,
  };
  const running = files ? runOnFiles(runner, command, files, options) : runner.run(command, options);
  const ended = await running.finally(() => {
    out.flush();
    errors.flush();
  });

  if (parse && stdout.total > MAX_VALUE_BYTES) return failure('the output is larger than 64 MiB');
  const text = trimFinalNewlines(stdout.text().replace(/^\uFEFF/, ''));
  if (ended.answer === 'passed') {
    const result = parsed(text, parse);
    // The failure quotes the text, and a secret that is cut short there could no longer be masked.
    return result.ok
      ? result
      : { ...result, detail: parsed(runner.secrets.mask(text), parse).detail ?? result.symptom };
  }
  const output = everything.text();
  const result = resultFromExit(ended, output);
  if (result.outcome === 'infra') throw new EndAttempt(result);
  return failure(result.symptom ?? '', output, parsed(text, parse).value ?? text);
}
