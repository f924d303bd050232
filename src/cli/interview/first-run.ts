import { realpathSync } from 'node:fs';
import { relative } from 'node:path';
import { confirm } from '@inquirer/prompts';
import { loopArgument, runCommandFor } from '../../author/artifacts/paths.ts';
import { isAuditable } from '../../author/interview/enforcement.ts';
import { repositoryProblem } from '../../author/interview/isolation.ts';
import { describeCounts, takeSample } from '../../author/interview/sample.ts';
import { DiscoveryError } from '../../measure/command.ts';
import { lacksWorker } from '../../spec/defaults.ts';
import type { Loop } from '../../spec/loop.ts';
import type { Sample, Spec } from '../../spec/schema.ts';
import { EXIT, LoopError } from '../../sys/errors.ts';
import { showAudit } from '../audit.ts';
import { interruptibly } from '../interruption.ts';
import { textPrinter, warn } from '../output.ts';
import run from '../run.ts';
import { fitToTerminal } from '../wrapping.ts';

/** What the interview settled about the time after the files are written. */
export interface FollowUp {
  /** `fresh` if the spec's sample was just taken, and `declined` if the commands are not to run unasked. */
  sample: 'fresh' | 'needed' | 'declined' | DiscoveryError;
}

/** The sample for the doc. A discovery that does not work yet must not keep the loop from being written. */
export async function trySample(spec: Spec): Promise<Sample | DiscoveryError> {
  const { line, paint } = textPrinter();
  line(paint('dim', 'Listing the targets…'));
  try {
    return await interruptibly((signal) => takeSample(spec, { root: realpathSync('.'), signal }, warn));
  } catch (error) {
    if (error instanceof DiscoveryError) return error;
    throw error;
  }
}

/** Says how much there is to do. Returns why the loop cannot run, if it cannot. */
function sizeUp({ spec }: Loop, { sample }: FollowUp): string | undefined {
  if (sample instanceof DiscoveryError) return sample.message;
  textPrinter().line(
    sample === 'fresh' && spec.sample
      ? `It lists ${describeCounts(spec.sample)}.`
      : 'Its command has not been tried, so its targets are not counted.',
  );
  return undefined;
}

/** Shows which shortcuts would get past the gates of a loop that lands. Returns why it cannot run, if the audit finds that. */
async function audit(loop: Loop, { sample }: FollowUp): Promise<string | undefined> {
  if (!isAuditable(loop.spec) || sample !== 'fresh' || loop.spec.sample?.count === 0) return undefined;
  try {
    await showAudit(loop);
    return undefined;
  } catch (error) {
    if (error instanceof LoopError && error.exitCode <= EXIT.needsPerson) return error.message;
    throw error;
  }
}

/** Audits the new loop, and offers to run it if it is ready to run. Returns the exit code. */
export async function offerRun(loop: Loop, followUp: FollowUp): Promise<number> {
  const { line, paint } = textPrinter();
  const { loop_slug } = loop.spec;
  line();
  // The repository is looked at after discovery, since one that writes would leave it unfit.
  const obstacle = sizeUp(loop, followUp) ?? (await repositoryProblem(loop)) ?? (await audit(loop, followUp));
  if (obstacle) {
    line(paint('yellow', fitToTerminal(`It cannot run yet. ${obstacle}`)));
    line(`Then start it with: ${paint('cyan', runCommandFor(loop))}`);
    return EXIT.done;
  }
  if (lacksWorker(loop.spec)) return EXIT.done;
  // A run may push or spend money, so one Enter too many must not start it.
  if (!(await confirm({ message: 'Run it now?', default: false }))) return EXIT.done;
  return run(loopArgument(loop) === loop_slug ? loop_slug : relative('.', loop.specPath), {});
}
