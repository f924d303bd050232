import { realpathSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import { type AnswersReport, checkAnswers, reportResolution } from '../author/answers.ts';
import type { LoopFiles } from '../author/artifacts/loop-files.ts';
import { loopArgument, runCommandFor, typedPath } from '../author/artifacts/paths.ts';
import { draftLoop } from '../author/draft.ts';
import { isAuditable } from '../author/interview/enforcement.ts';
import { summarize } from '../author/interview/summary.ts';
import { creditPreset } from '../author/presets/overlay.ts';
import { hasFormat } from '../spec/formats.ts';
import { findLoopsFolder, LOOPS_FOLDER } from '../spec/locate.ts';
import { driverPathOf } from '../spec/own-files.ts';
import { type Resolution, resolveAnswers } from '../spec/resolve.ts';
import type { Sample, Spec } from '../spec/schema.ts';
import { EXIT, messageOf, UsageError } from '../sys/errors.ts';
import { shellQuote } from '../sys/text/phrases.ts';
import {
  type AnswerFlags,
  answersFrom,
  readGiven,
  refusal,
  reporting,
  reportWarning,
  reportWarnings,
  sourceName,
} from './answers.ts';
import type { InterviewResult } from './interview/interview.ts';
import { isInteractive, textPrinter } from './output.ts';

export interface GenerateFlags extends AnswerFlags {
  out?: string;
  templates?: string;
  sample?: boolean;
  dryRun?: boolean;
  force?: boolean;
  json?: boolean;
}

type GenerateOptions = GenerateFlags & { out: string };

const NO_ANSWERS = `The interview needs a terminal, and cannot be used with --json. Pass the answers instead:
  create-loop --answers answers.json    JSON or YAML; "-" reads stdin
  create-loop --preset NAME             one of those that "create-loop presets" lists
  create-loop schema                    describes every field`;

async function sampleFor(spec: Spec, report: AnswersReport): Promise<Sample> {
  const { takeSample } = await import('../author/interview/sample.ts');
  const warn = (warning: string): void => reportWarning(report, 'target_discovery_command', warning);
  try {
    return await takeSample(spec, { root: realpathSync('.') }, warn);
  } catch (error) {
    report.errors.push({ field: 'target_discovery_command', message: messageOf(error) });
    throw error;
  }
}

function refuseConflicts(conflicts: string[], report: AnswersReport): void {
  if (conflicts.length === 0) return;
  const fix = 'Add --force to replace, or choose another loop_slug or --out.';
  report.errors = conflicts.map((conflict) => ({ field: 'out', message: `${conflict} ${fix}` }));
  throw new UsageError(`${conflicts.join('\n')}\nNothing was written. ${fix}`);
}

type Step = [purpose: string, command: string];

function nextCommands({ loop }: LoopFiles, out: string, wasAsked: boolean): Step[] {
  const outFlag = out === findLoopsFolder() ? '' : ` --out ${shellQuote(out)}`;
  const repeat = `create-loop --answers ${typedPath(loop, loop.specPath)}${outFlag}`;
  const commands: Step[] = [
    ['List the targets', `create-loop check ${loopArgument(loop)}`],
    [hasFormat(loop.spec) ? '  with its driver' : '  with only bash and jq', typedPath(loop, driverPathOf(loop))],
    ...(isAuditable(loop.spec) ? [['Test its guards', `create-loop audit ${loopArgument(loop)}`] as Step] : []),
    [loop.spec.write_mode === 'diagnostic_only' ? 'Report on them' : 'Work through them', runCommandFor(loop)],
  ];
  return wasAsked ? [...commands, ['Repeat without prompts', repeat]] : commands;
}

function write(resolution: Resolution, options: GenerateOptions, report: AnswersReport, wasAsked: boolean): LoopFiles {
  const out = textPrinter(options);
  const prepared = draftLoop(resolution.answers, options);
  const [givenRoot, root] = [resolution.answers.root, prepared.loop.spec.root];
  if (givenRoot !== undefined && givenRoot !== root) {
    reportWarning(report, 'root', `is now "${root}", not "${givenRoot}": a loop runs where it was generated.`);
  }
  refuseConflicts(prepared.conflicts, report);
  report.files = prepared.paths;
  out.line(prepared.outcome);
  if (options.out === findLoopsFolder() && options.out !== LOOPS_FOLDER) {
    out.line(`Its commands will run in this folder. For the whole project, generate it in ${dirname(options.out)}/.`);
  }
  if (options.dryRun) return prepared;
  out.line('\nNext');
  for (const [purpose, command] of nextCommands(prepared, options.out, wasAsked)) {
    out.line(`  ${purpose.padEnd(26)}${out.paint('cyan', command)}`);
  }
  return prepared;
}

async function summaryForTerminal(resolution: Resolution): Promise<string> {
  return summarize(resolution, { fit: (await import('./wrapping.ts')).fitToTerminal });
}

export default function generate(flags: GenerateFlags): Promise<number> {
  const options = { ...flags, out: flags.out ?? findLoopsFolder() };
  return reporting(options, async (report) => {
    const canAsk = isInteractive() && !options.json;
    const given = await readGiven(options);
    if (!given.own && !canAsk) throw new UsageError(NO_ANSWERS);
    let resolution = await checkAnswers(answersFrom(given), { root: realpathSync('.'), loadPlugins: false });

    let confirmed: InterviewResult | undefined;
    if (canAsk && !resolution.spec && resolution.errors.length === 0) {
      confirmed = await (await import('./interview/interview.ts')).interview(given, options);
      if (!confirmed) return EXIT.done;
      resolution = confirmed.resolution;
    }
    if (resolution.spec && options.templates !== undefined) {
      resolution = resolveAnswers({ ...resolution.answers, templates: relative('.', options.templates) || '.' });
    }
    if (resolution.spec && options.sample) {
      resolution = resolveAnswers({ ...resolution.answers, sample: await sampleFor(resolution.spec, report) });
    }
    if (resolution.spec && confirmed?.followUp.sample === 'needed' && !options.sample && !options.dryRun) {
      const sample = await (await import('./interview/first-run.ts')).trySample(resolution.spec);
      confirmed.followUp.sample = sample instanceof Error ? sample : 'fresh';
      if (!(sample instanceof Error)) resolution = resolveAnswers({ ...resolution.answers, sample });
    }
    const preset = confirmed?.preset ?? given.preset;
    if (preset) resolution = creditPreset(resolution, preset, given.own);
    reportResolution(report, resolution);
    if (!confirmed) {
      textPrinter(options).line(`${canAsk ? await summaryForTerminal(resolution) : report.summary}\n`);
      reportWarnings(report, resolution);
    }
    if (!resolution.spec) throw refusal(sourceName(options.answers ?? given.preset?.name ?? 'answers'), resolution);

    const { loop } = write(
      resolution,
      { ...options, force: options.force || confirmed?.force },
      report,
      confirmed !== undefined,
    );
    if (!confirmed || options.dryRun) return EXIT.done;
    confirmed.discardDraft();
    const { offerRun } = await import('./interview/first-run.ts');
    return offerRun(loop, { ...confirmed.followUp, ...(options.sample && { sample: 'fresh' }) });
  });
}
