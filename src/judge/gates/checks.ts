import { join } from 'node:path';
import { relocate } from '../../spec/commands/attempt-files.ts';
import { filesFor } from '../../spec/commands/on-files.ts';
import { hasCommand } from '../../spec/runtime.ts';
import { isPresent } from '../../sys/files/walk.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import type { Checkout } from '../../workspace/checkout.ts';
import type { CleanCheckout, Visit } from '../../workspace/clean-checkout.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Layer } from '../stack.ts';
import type { Gate, Refusal } from './gate.ts';
import { eachLayer, refusal, refusalUnlessPassed } from './gate.ts';

function outsideSparseCheckout({ files }: Layer, { move }: Checkout): Refusal | undefined {
  const hidden = files.find(({ path, status }) => status !== 'D' && !isPresent(join(move.to, path)));
  return (
    hidden &&
    refusal(
      'outside the sparse checkout',
      `${oneLine(hidden.path)} is outside the project's sparse checkout, where no gate would see it. Widen that with "git sparse-checkout add".`,
    )
  );
}

/** A command may fail without a word, and the rule then tells the next attempt what was wrong. */
function withRule(refused: Refusal, say: string | undefined): Refusal {
  return say ? { ...refused, reason: `${refused.reason} The rule: ${oneLine(say)}` } : refused;
}

async function runChecks(
  { submission: { attempt }, parent, files }: Layer,
  { checkout, run }: Visit,
  workspace: Workspace,
): Promise<Refusal | undefined> {
  const changed = files.map(({ path }) => workspace.fromRoot(path));
  return workspace.runner.attemptFolders.use(relocate(attempt, checkout.move), async ({ context }) => {
    for (const check of workspace.current.loop.spec.runtime.checks.filter(hasCommand)) {
      const own = filesFor(check, changed);
      const skipped = own.length === 0 ? 'not applicable' : attempt.waived.includes(check.name) && 'waived';
      const result = skipped
        ? undefined
        : await run(check.run, { role: 'check', context: { ...context, base: parent.commit } }, own);
      const refused = result && refusalUnlessPassed(result, `check "${check.name}"`);
      if (refused) return { ...withRule(refused, check.say), by: check.name };
      attempt.log(`[check "${check.name}"] ${skipped || 'passed'}\n${result?.output ?? ''}`);
    }
    return undefined;
  });
}

/** The spec's checks run in order, share the checkout, and stop at the first failure. */
export function checksGate(clean: CleanCheckout, signal: AbortSignal): Gate {
  const { workspace } = clean;
  const { isSparse } = workspace.template;
  return eachLayer(async (layer) => {
    if (!isSparse && !workspace.current.loop.spec.runtime.checks.some(hasCommand)) return undefined;
    return clean.visit(
      layer.revision.commit,
      signal,
      async (visit) => (isSparse && outsideSparseCheckout(layer, visit.checkout)) || runChecks(layer, visit, workspace),
    );
  });
}
