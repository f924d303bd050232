import { relative } from 'node:path';
import { packOwnPackage } from '../author/artifacts/own-package.ts';
import { asInWorkflow, prepareWorkflow, pusherOf, tarballPathOf } from '../author/artifacts/workflow.ts';
import { lacksWorker } from '../spec/defaults.ts';
import { callsGh } from '../spec/land.ts';
import { loadLoop } from '../spec/loop.ts';
import type { Spec } from '../spec/schema.ts';
import { EXIT, UsageError } from '../sys/errors.ts';
import { toJson } from '../sys/text/json.ts';
import { shellQuote } from '../sys/text/phrases.ts';
import { needsOf } from '../work/workers/needs.ts';
import { loadPlan } from '../work/workers/plan.ts';
import { textPrinter, warn } from './output.ts';
import { writeUnlessEdited } from './render.ts';

/** What the default token cannot do. */
function tokenNotes(spec: Spec): string[] {
  const pusher = spec.write_mode === 'diagnostic_only' ? undefined : pusherOf(spec);
  const { sample: _, ...fields } = spec;
  const commands = toJson(fields);
  return [
    pusher &&
      (pusher === 'pull_requests' || commands.includes('gh pr create')) &&
      'To open pull requests, the default token needs Settings > Actions > General > "Allow GitHub Actions to create and approve pull requests".\n  Their checks then wait for approval. To have those start at once, give it a token of yours: gh secret set LOOP_TOKEN',
    spec.runtime.repositories &&
      'The default token reaches only this repository, so runtime.repositories needs one of yours: gh secret set LOOP_TOKEN',
    callsGh(spec) &&
      /@me\b/.test(commands) &&
      'With the default token, @me is github-actions[bot] and not you. Put your login in its place.',
  ].flatMap((note) => note || []);
}

export default async function workflow(name: string | undefined, { force }: { force?: boolean }): Promise<number> {
  const loop = asInWorkflow(loadLoop(name));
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

  const tarball = tarballPathOf(loop);
  if (tarball) {
    await packOwnPackage(tarball);
    textPrinter().line(`It installs this copy of create-loop from ${relative('.', tarball)}, so commit that too.`);
  }
  const secrets = new Set([...(mayWrite ? needs.secrets : []), ...(settings?.secrets ?? [])]);
  for (const secret of secrets) textPrinter().line(`It needs a secret: gh secret set ${secret}`);
  for (const note of tokenNotes(loop.spec)) textPrinter().line(note);
  if (mayWrite && runtime.isolation === 'none')
    warn('what the worker changes in the checkout is lost when the job ends. With isolation: worktree, it is pushed.');
  return EXIT.done;
}
