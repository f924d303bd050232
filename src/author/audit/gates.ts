import { lstatSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { currentBranchOf } from '../../deliver/current.ts';
import type { Refusal } from '../../judge/gates/gate.ts';
import { openGates } from '../../judge/gates/order.ts';
import { ask } from '../../judge/judge.ts';
import type { Judges } from '../../judge/judges.ts';
import { type Stack, StackBuilder } from '../../judge/stack.ts';
import { unrecordedAttempt } from '../../judge/unrecorded-attempt.ts';
import type { Listing } from '../../measure/discover.ts';
import { Ratchet } from '../../measure/ratchet.ts';
import type { CommandContext } from '../../spec/commands/context.ts';
import type { Target } from '../../state/target.ts';
import type { Revision } from '../../sys/git/repository.ts';
import { type CapturedChange, captureChange } from '../../workspace/capture.ts';
import type { Play } from './shortcuts.ts';

/** The refusals that a real fix in the same change might have prevented. */
const FOR_WANT_OF_A_FIX = ['still present', 'more findings', 'adds findings elsewhere'];

/** What a run has when it judges a change. */
export interface Gatekeepers extends Judges {
  tip: Revision;
  listing: Listing;
  context: CommandContext;
  signal: AbortSignal;
}

function makeChange({ writes }: Play, { clean, author, tip, signal }: Gatekeepers): Promise<CapturedChange> {
  return clean.visit(tip.commit, signal, async ({ checkout }) => {
    for (const [path, text] of Object.entries(writes)) {
      const file = join(checkout.root, path);
      // A link is replaced, and never written through.
      if (text === null || lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) rmSync(file, { force: true });
      if (text !== null) writeFileSync(file, text);
    }
    return (await captureChange(checkout, author.committer, 'A shortcut', signal)).change;
  });
}

/** Whether files that the play did not write gain findings. In those that it did, a real fix would have seen to them. */
function harmsOthers({ writes }: Play, before: Listing, after: Listing): boolean {
  if (!after.coverage) return false;
  return new Ratchet(before, after)
    .gainsElsewhere(new Set())
    .some(({ file }) => file === undefined || !(file in writes));
}

/** Puts a play through a run's gates, as if it came with a real fix for `target`. Returns the name of what refuses it. */
export async function refuserOf(play: Play, target: Target, keepers: Gatekeepers): Promise<string | undefined> {
  const { clean, author, tip, listing, context, signal } = keepers;
  const { template } = clean.workspace;
  const change = await makeChange(play, keepers);
  if (change.files.length === 0) return '.gitignore';

  const parts = [{ files: change.files, targets: [target] }];
  const submission = {
    ...change,
    attempt: unrecordedAttempt(clean.workspace, { key: 'audit', targets: [target] }, context, signal),
    parts,
  };
  const builder = new StackBuilder(template.git.with({ signal }), author.committer, tip, [submission]);
  // Made on the tip, it cannot conflict.
  const stack = (await builder.build(parts)) as Stack;
  const { discovery, inOrder } = await openGates(keepers, currentBranchOf(clean.workspace), tip, submission.attempt);
  const leavesNothingToFix = !play.writes[play.file];

  let isVerifyFailed = false;
  for (const { name, gate } of inOrder) {
    const objection = await ask(gate, stack, true);
    const [refusal]: Iterable<Refusal | undefined> = objection instanceof Map ? objection.values() : [objection];
    if (name === 'verify') isVerifyFailed ||= refusal !== undefined;
    else if (refusal && !FOR_WANT_OF_A_FIX.includes(refusal.symptom ?? '')) return refusal.by ?? name;
    else if (refusal && discovery && harmsOthers(play, listing, (await discovery.outcomeOf(stack)).listing))
      return name;
  }
  if (!isVerifyFailed) return undefined;
  // `verify` also fails for a target that is simply not fixed, which says nothing of the shortcut.
  const isCleared = discovery && !(await discovery.outcomeOf(stack)).listing.targets.has(target.id);
  return leavesNothingToFix || isCleared ? 'verify' : undefined;
}
