import { realpathSync } from 'node:fs';
import { relative } from 'node:path';
import { needsWriting } from '../artifacts/files.ts';
import { driverPathOf, loopArgument, runCommandFor, typedPath } from '../artifacts/paths.ts';
import { applyPlan, conflictsIn, type Plan, planLoop } from '../artifacts/plan.ts';
import { EXIT, messageOf, UsageError } from '../errors.ts';
import { sampleOf } from '../interview/sample.ts';
import type { AnswersReport } from '../schemas/reports.ts';
import { LOOPS_FOLDER } from '../spec/locate.ts';
import { resolveAnswers } from '../spec/resolve.ts';
import type { Sample, Spec } from '../spec/schema.ts';
import { shellQuote } from '../text/phrases.ts';
import { readAnswers, recordResolution, recordWarning, refusal, reporting, sourceName } from './answers.ts';
import { isInteractive, type Printer, textPrinter } from './output.ts';

export interface GenerateOptions {
  answers?: string;
  out: string;
  sample?: boolean;
  dryRun?: boolean;
  force?: boolean;
  json?: boolean;
}

const NO_ANSWERS = `The interview needs a terminal, and cannot be used with --json. Pass the answers instead:
  create-loop --answers answers.json    JSON or YAML; "-" reads stdin
  create-loop schema                    describes every field`;

async function takeSample(spec: Spec, report: AnswersReport): Promise<Sample> {
  const [{ discover }, { closeShells }] = await Promise.all([
    import('../targets/discover.ts'),
    import('../shell/command.ts'),
  ]);
  const root = realpathSync('.');
  try {
    const listing = await discover(spec, { root });
    for (const warning of listing.warnings) recordWarning(report, 'target_discovery_command', warning);
    return sampleOf(listing, root);
  } catch (error) {
    report.errors.push({ field: 'target_discovery_command', message: messageOf(error) });
    throw error;
  } finally {
    await closeShells();
  }
}

function refuseConflicts(plan: Plan, report: AnswersReport): void {
  const conflicts = conflictsIn(plan).map(({ path }) => `${relative('.', path)} exists with other content.`);
  if (conflicts.length === 0) return;
  const fix = 'Add --force to replace, or choose another loop_slug or --out.';
  report.errors = conflicts.map((conflict) => ({ field: 'out', message: `${conflict} ${fix}` }));
  throw new UsageError(`${conflicts.join('\n')}\nNothing was written. ${fix}`);
}

function printNextCommands(out: Printer, { loop }: Plan, options: GenerateOptions, wasAsked: boolean): void {
  const command = (text: string, purpose: string): void =>
    out.line(`  ${out.paint('cyan', text)}  ${out.paint('dim', `# ${purpose}`)}`);
  out.line('\nNext');
  command(`create-loop check ${loopArgument(loop)}`, 'list the targets; changes nothing');
  command(typedPath(loop, driverPathOf(loop)), 'the same, with only bash and jq');
  command(runCommandFor(loop), loop.spec.write_mode === 'diagnostic_only' ? 'report once' : 'work through them');
  if (!wasAsked) return;
  const outFlag = options.out === LOOPS_FOLDER ? '' : ` --out ${shellQuote(options.out)}`;
  command(`create-loop --answers ${typedPath(loop, loop.specPath)}${outFlag}`, 'repeat this without prompts');
}

export default function generate(options: GenerateOptions): Promise<number> {
  return reporting(options, async (report) => {
    const out = textPrinter(options);
    const canAsk = isInteractive() && !options.json;
    if (options.answers === undefined && !canAsk) throw new UsageError(NO_ANSWERS);
    let resolution = resolveAnswers(options.answers === undefined ? {} : await readAnswers(options.answers));
    const wasAsked = false;

    if (resolution.spec && options.sample) {
      resolution = resolveAnswers({ ...resolution.answers, sample: await takeSample(resolution.spec, report) });
    }
    recordResolution(report, resolution);
    out.line(`${report.summary}\n`);
    for (const { field, message } of resolution.warnings) recordWarning(report, field, message);
    if (!resolution.spec) throw refusal(sourceName(options.answers ?? 'answers'), resolution);

    const plan = planLoop(resolution.answers, options);
    const [givenRoot, root] = [resolution.answers.root, plan.loop.spec.root];
    if (givenRoot !== undefined && givenRoot !== root) {
      recordWarning(report, 'root', `is now "${root}", not "${givenRoot}": a loop runs where it was generated.`);
    }
    if (!options.force) refuseConflicts(plan, report);
    const verb = options.dryRun ? 'Would write' : 'Wrote';
    const lines = plan.files.map((file) => `${needsWriting(file) ? verb : 'Unchanged'} ${relative('.', file.path)}`);
    if (!options.dryRun) applyPlan(plan, options);
    report.files = plan.files.map(({ path }) => relative('.', path));
    out.line(lines.join('\n'));
    if (!options.dryRun) printNextCommands(out, plan, options, wasAsked);
    return EXIT.done;
  });
}
