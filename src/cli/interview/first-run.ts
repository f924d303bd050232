import { relative } from 'node:path';
import { confirm } from '@inquirer/prompts';
import { loopArgument, runCommandFor } from '../../artifacts/paths.ts';
import { EXIT } from '../../errors.ts';
import { repositoryProblem } from '../../interview/isolation.ts';
import { lacksWorker } from '../../spec/defaults.ts';
import type { Loop } from '../../spec/loop.ts';
import { textPrinter } from '../output.ts';
import run from '../run.ts';

/** Offers to run the new loop, if it is ready to run. Returns the exit code. */
export async function offerRun(loop: Loop): Promise<number> {
  const { line, paint } = textPrinter();
  const { loop_slug } = loop.spec;
  if (lacksWorker(loop.spec)) return EXIT.done;
  line();
  const obstacle = await repositoryProblem(loop);
  if (obstacle) {
    line(paint('yellow', `It cannot run yet. ${obstacle}`));
    line(`Then start it with: ${paint('cyan', runCommandFor(loop))}`);
    return EXIT.done;
  }
  // A run may push or spend money, so one Enter too many must not start it.
  if (!(await confirm({ message: 'Run it now?', default: false }))) return EXIT.done;
  return run(loopArgument(loop) === loop_slug ? loop_slug : relative('.', loop.specPath), {});
}
