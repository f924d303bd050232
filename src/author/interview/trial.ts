import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { capture, DiscoveryError, type DiscoveryOptions, type Limits, problemWith } from '../../measure/command.ts';
import { countByRule } from '../../measure/findings.ts';
import { groupFindings } from '../../measure/group.ts';
import { MAX_DISCOVERY_BYTES } from '../../measure/limits.ts';
import type { Numbers } from '../../measure/numbers/numbers.ts';
import { noiseOf } from '../../measure/numbers/numbers.ts';
import { Sampler } from '../../measure/numbers/sampler.ts';
import { jsonValues, readRecords, UnreadableOutput } from '../../measure/records.ts';
import { type FormattedCommand, runForFindings } from '../../measure/run-for-findings.ts';
import { type CommandRunner, withRunner } from '../../spec/commands/runner.ts';
import type { Improve } from '../../spec/improve.ts';
import type { DiscoveryCommand, Sample } from '../../spec/schema.ts';
import { idOf } from '../../state/identity.ts';
import type { Finding, Target } from '../../state/target.ts';
import { groupBy } from '../../sys/group-by.ts';
import { isObject, toJson } from '../../sys/text/json.ts';
import { count, indent, oneLine, someOf } from '../../sys/text/phrases.ts';
import { findingsPhrase } from '../../sys/text/rule-counts.ts';
import { watchTrackedFiles } from '../../workspace/tracked-files.ts';
import { type KeyProposal, proposeKeys, type TrialRecords } from './keys.ts';
import { type Recognised, recogniseFormat } from './recognise.ts';
import { abridge, sampleOf } from './sample.ts';

/** What the discovery commands printed, kept as text because how it reads depends on the key. */
export interface Trial {
  /** A command with a format has `findings` in place of text. Numbers are records, of their name and value. */
  outputs: { text: string; select?: string; findings?: Finding[]; numbers?: Numbers }[];
  root: string;
}

/** Noise is the same whichever way a number should go. */
const ANY_DIRECTION: Improve = { direction: { '*': 'lower' } };

const LINE_KEY = ['line'];
/** From 126 up, an exit code means that the command did not run, or was killed. */
const OWN_EXIT_CODES = Array.from({ length: 126 }, (_, code) => code);

export interface TrialOptions extends DiscoveryOptions {
  timeoutMs: number;
  /** Told if tracked files change while the command runs. */
  onWarning(message: string): void;
}

function watched<Result>(
  options: TrialOptions,
  run: (runner: CommandRunner, options: DiscoveryOptions, limits: Limits) => Promise<Result>,
): Promise<Result> {
  return withRunner((runner) =>
    watchTrackedFiles(runner, options, options.onWarning, (root) =>
      run(runner, { ...options, root }, { timeoutMs: options.timeoutMs, maxBytes: MAX_DISCOVERY_BYTES }),
    ),
  );
}

/** Runs a command that has no format yet, and returns a non-zero exit code for the user to judge. */
export async function tryCommand(
  command: DiscoveryCommand,
  options: TrialOptions,
): Promise<{ text: string; exitCode: number; stderr: string; recognised?: Recognised }> {
  const captured = await watched(options, (runner, ...rest) => capture(runner, command, ...rest));
  const output = { ...captured, text: new TextDecoder().decode(captured.stdout) };
  const recognised = command.select ? undefined : await recogniseFormat(output, options.root);
  const lenient = { ...command, ok_exit_codes: [...OWN_EXIT_CODES, ...command.ok_exit_codes] };
  // Some tools print their findings on stderr alone, which from any other command is an error.
  const problem = problemWith(lenient, recognised ? { ...captured, stderr: '' } : captured);
  if (problem) throw new DiscoveryError(command, problem, captured.stderr);
  return { ...output, recognised };
}

/** Runs a command that has a format. The format judges the exit code, so there is nothing to ask the user. */
export async function tryForFindings(command: FormattedCommand, options: TrialOptions): Promise<Finding[]> {
  return (await watched(options, (runner, ...rest) => runForFindings(runner, command, ...rest))).findings;
}

/** Runs a command that prints numbers as often as a run first would, which shows how noisy they are. */
export function tryForNumbers(command: FormattedCommand, options: TrialOptions): Promise<Numbers> {
  return watched(options, async (runner, place, limits) => {
    const run = async (): Promise<Numbers> => {
      const { numbers } = await runForFindings(runner, command, place, { ...limits });
      return new Map(numbers.map(({ name, value, cpu = value }) => [name, [command.select ? cpu : value]]));
    };
    return (await new Sampler(ANY_DIRECTION, command).baseline({ tree: '', run })).numbers;
  });
}

/** Undefined if the commands have no format. Before there is a key, findings are grouped by file. */
function targetsOfFindings({ outputs }: Trial, key: string[] = []): Map<string, Target> | undefined {
  if (!outputs.some(({ findings }) => findings)) return undefined;
  return groupFindings(
    outputs.flatMap(({ findings = [] }) => findings),
    key.length > 0 ? key : ['file'],
  );
}

function unlessUnreadable<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof UnreadableOutput) return undefined;
    throw error;
  }
}

/** The trial's records under a key; undefined if its output cannot be read that way. */
export function recordsUnderKey(trial: Trial, key: string[]): TrialRecords | undefined {
  const { outputs, root } = trial;
  const targets = targetsOfFindings(trial, key);
  if (targets) return { root, lists: [[...targets.values()].map(({ record }) => record)] };
  return unlessUnreadable(() => ({
    root,
    lists: outputs.map(({ text, select }) => [...readRecords(text, key, select)]),
  }));
}

/** The trial's records before there is a key: JSON objects if that is what came back, else lines. */
export function readTrial(trial: Trial): TrialRecords & { isJson: boolean } {
  const json = recordsUnderKey(trial, []);
  if (json?.lists.every((records) => records.every(isObject))) return { ...json, isJson: true };
  return { ...(recordsUnderKey(trial, LINE_KEY) as TrialRecords), isJson: false };
}

/** The keys that would name the trial's targets, best first. */
export function keysOfTrial(trial: Trial): KeyProposal[] {
  const [number] = trial.outputs.flatMap(({ numbers }) => [...(numbers?.keys() ?? [])]);
  if (number) return [{ key: ['name'], example: number, isUnique: true }];
  const { lists, isJson } = readTrial(trial);
  const findings = trial.outputs.flatMap((output) => output.findings ?? []);
  if (!isJson)
    return [{ key: LINE_KEY, example: (lists.flat()[0] as { line: string } | undefined)?.line ?? '', isUnique: true }];
  if (!targetsOfFindings(trial)) return proposeKeys({ lists, root: trial.root });
  const keys = findings.some(({ test }) => test) ? [['test'], ['file']] : [['file'], ['file', 'rule'], ['rule']];
  return keys.map((key) => {
    const ids = [...groupFindings(findings, key).keys()];
    return { key, example: ids[0] ?? '', isUnique: ids.length === findings.length };
  });
}

function arrayPaths(value: unknown, depth = 0): string[] {
  if (!isObject(value) || depth > 5) return [];
  return Object.entries(value).flatMap(([key, member]) => {
    if (Array.isArray(member)) return member.every(isObject) ? [key] : [];
    return arrayPaths(member, depth + 1).map((path) => `${key}.${path}`);
  });
}

/** Where the records might be, when the output is one object that does not simply wrap them. */
export function proposeSelects(text: string): string[] {
  const [page, ...others] = unlessUnreadable(() => [...jsonValues(text)]) ?? [];
  if (!isObject(page) || others.length > 0) return [];
  const isWrapper = Object.values(page).filter(Array.isArray).length === 1 && arrayPaths(page).length === 1;
  return isWrapper ? [] : arrayPaths(page);
}

/** Whether a command that exited non-zero printed a list, of JSON records or of files, and not an error. */
export function looksLikeFindings(text: string, root: string, select?: string): boolean {
  const { lists, isJson } = readTrial({ outputs: [{ text, select }], root });
  const records = lists.flat();
  if (records.length === 0) return false;
  if (!isJson) return records.every((record) => existsSync(resolve(root, (record as { line: string }).line)));
  // An API's error is valid JSON too: {"message": "Bad credentials"}.
  const [first, second] = jsonValues(text);
  return second !== undefined || !isObject(first) || !['message', 'error', 'errors'].some((key) => key in first);
}

export function describeTrial(trial: Trial): string {
  const numbers: Numbers = new Map(trial.outputs.flatMap((output) => [...(output.numbers ?? [])]));
  const noise = [...numbers.keys()].map((name) => noiseOf({ numbers, improve: ANY_DIRECTION }, name).text);
  if (noise.length > 0) return someOf(noise, 10).join('\n');
  const { lists, isJson } = readTrial(trial);
  const records = lists.flat();
  if (records.length === 0) return 'It listed nothing, which a run takes as "no targets left".';
  const targets = targetsOfFindings(trial);
  if (targets) return `It listed ${findingsPhrase(countByRule(targets.values()))}.`;
  const shown = records.slice(0, 3).map((record) => {
    const brief = abridge(record, trial.root);
    return oneLine(isJson ? toJson(brief) : (brief as { line: string }).line, 160);
  });
  const isBrokenJson = !isJson && trial.outputs.some(({ text }) => /^\s*[[{]/.test(text));
  return [
    `It listed ${count(records.length, isJson ? 'JSON record' : 'line')}${records.length > shown.length ? ', starting with' : ''}:`,
    indent(shown.join('\n')),
    ...(isBrokenJson ? ["That is not a list of JSON objects. For an array of plain values, add | jq -r '.[]'."] : []),
  ].join('\n');
}

/** `grep -n` and most linters print `file:12:`, so a whole-line id changes whenever the line number does. */
export function lineKeyWarning(trial: Trial): string | undefined {
  const { isJson, lists } = readTrial(trial);
  if (isJson && lists.flat().length > 0) return '"line" takes each line of the output as a target, and this is JSON.';
  return trial.outputs.some(({ text }) => /^[^\s:]+:\d+:/m.test(text))
    ? 'These lines hold line numbers, which an edit moves: the old line would look fixed. List files instead, as grep -l does.'
    : undefined;
}

/** Records from two commands that have the same id become one target, which is wrong if they are different things. */
export function sharedIdWarning(trial: Trial, key: string[]): string | undefined {
  if (targetsOfFindings(trial, key)) return undefined;
  const idsOf = (records: unknown[]): string[] =>
    records.flatMap((record) => idOf(record, { key, root: trial.root }) ?? []);
  const ids = (recordsUnderKey(trial, key)?.lists ?? []).flatMap((records) => [...new Set(idsOf(records))]);
  const shared = [...groupBy(ids, (id) => id)].flatMap(([id, times]) => (times.length > 1 ? oneLine(id, 40) : []));
  if (shared.length === 0) return undefined;
  return `More than one command lists ${someOf(shared, 3).join(', ')}. Each such id is one target, with the first command's record. If they are different things, give each command's ids a prefix.`;
}

/** Undefined if a discovery with this key would have failed. */
export function sampleOfTrial(trial: Trial, key: string[]): Sample | undefined {
  const grouped = targetsOfFindings(trial, key);
  if (grouped) return sampleOf({ targets: grouped }, trial.root);
  const listed = recordsUnderKey(trial, key);
  if (!listed) return undefined;
  const targets = new Map<string, Target>();
  // A sample shows only the first few, so each command's first record leads.
  for (const record of [...listed.lists.flatMap((records) => records.slice(0, 1)), ...listed.lists.flat()]) {
    const id = idOf(record, { key, root: trial.root });
    if (id === undefined) return undefined;
    if (!targets.has(id)) targets.set(id, { id, record });
  }
  return sampleOf({ targets }, trial.root);
}
