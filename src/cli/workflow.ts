import { relative } from 'node:path';
import { INSTALL_FROM_NPM, prepareWorkflow, runnerCommands } from '../artifacts/workflow.ts';
import { EXIT, UsageError } from '../errors.ts';
import { lacksWorker } from '../spec/defaults.ts';
import { loadLoop } from '../spec/loop.ts';
import { shellQuote } from '../text/phrases.ts';
import { needsOf } from '../workers/needs.ts';
import { loadPlan } from '../workers/plan.ts';
import { textPrinter, warn } from './output.ts';
import { writeUnlessEdited } from './render.ts';

export default async function workflow(name: string | undefined, { force }: { force?: boolean }): Promise<number> {
  const loop = loadLoop(name);
  const { write_mode, runtime, workflow: settings } = loop.spec;
  const mayWrite = write_mode !== 'diagnostic_only';
  if (lacksWorker(loop.spec)) {
    throw new UsageError(
      `A workflow needs a worker. Set runtime.agent, worker or steps in ${relative('.', loop.specPath)}.`,
    );
  }
  const needs = needsOf(await loadPlan(loop, { loadPlugins: false }));
  const prepared = { loop, files: [prepareWorkflow(loop, needs)] };
  writeUnlessEdited(prepared, `create-loop workflow${name ? ` ${shellQuote(name)}` : ''}`, force);

  if (runnerCommands(loop).install === INSTALL_FROM_NPM)
    textPrinter().line(`It runs "${INSTALL_FROM_NPM}". If yours is from a tarball or git, set workflow.install.`);
  const secrets = new Set([...(mayWrite ? needs.secrets : []), ...(settings?.secrets ?? [])]);
  for (const secret of secrets) textPrinter().line(`It needs a secret: gh secret set ${secret}`);
  if (mayWrite && runtime.isolation === 'none')
    warn('what the worker changes in the checkout is lost when the job ends. With isolation: worktree, it is pushed.');
  return EXIT.done;
}
