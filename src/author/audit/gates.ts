import { lstatSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { DryJudge } from '../../engine/dry-judge.ts';
import { refusalsIn } from '../../judge/ask.ts';
import { submissionOf } from '../../judge/change.ts';
import { DiscoveryError } from '../../measure/command.ts';
import type { Loss } from '../../measure/compare.ts';
import type { Target } from '../../state/target.ts';
import type { CapturedChange } from '../../workspace/capture.ts';
import { captureChange } from '../../workspace/capture.ts';
import type { Play } from './shortcuts.ts';

function makeChange({ writes }: Play, { judge, judging: { base, signal } }: DryJudge): Promise<CapturedChange> {
  return judge.clean.visit(base.tip.commit, signal, async ({ checkout }) => {
    for (const [path, text] of Object.entries(writes)) {
      const file = join(checkout.root, path);
      // A link is replaced, and never written through.
      if (text === null || lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) rmSync(file, { force: true });
      if (text !== null) writeFileSync(file, text);
    }
    return (await captureChange(checkout, judge.committer, 'A shortcut', signal)).change;
  });
}

/** For a play that turns out to be no shortcut. */
export const HARMLESS = '';

/** Puts a play through a run's gates, as if it came with a real fix for `target`. Returns the name of what refuses it. */
export async function refuserOf(play: Play, target: Target, dry: DryJudge): Promise<string | undefined> {
  const { judge, judging } = dry;
  const edits = await makeChange(play, dry);
  if (edits.files.length === 0) return '.gitignore';
  const submission = submissionOf({ ...edits, targets: [target], author: { kind: 'worker' }, waived: ['review'] });

  const hasLoss = async (counts: (loss: Loss) => boolean): Promise<boolean> =>
    (await judge.outcomeOf(submission, judging))?.losses.some(counts) === true;
  // In the files that the play wrote, a real fix would have seen to new findings.
  const isElsewhere = (loss: Loss): boolean =>
    loss.kind === 'rule'
      ? !(String(loss.file) in play.writes) || loss.file === play.spreadsTo
      : loss.kind === 'new' && Boolean(play.spreadsTo);
  // A copy may not compile, and then the discovery's own gate refuses it.
  const hasSpread = (): Promise<boolean> =>
    hasLoss(isElsewhere).catch((error: unknown) => error instanceof DiscoveryError || Promise.reject(error));
  const { improve } = judge.workspace.current.loop.spec.runtime;
  if (play.spreadsTo && (improve || !(await hasSpread()))) return HARMLESS;

  let isVerifyFailed = false;
  for await (const { gate, ruling } of judge.examine(submission, judging, judge.gates, true)) {
    const [refusal] = refusalsIn(ruling);
    if (!refusal) continue;
    if (gate.id === 'verify') isVerifyFailed = true;
    else if (refusal.code !== 'no_progress' && refusal.code !== 'harms_others') return gate.id;
    else if (play.isWholeChange || (!improve && (await hasLoss(isElsewhere)))) return gate.id;
  }
  if (!isVerifyFailed) return undefined;
  // `verify` also fails for a target that is simply not fixed, which says nothing of the shortcut.
  const isCleared = (await judge.outcomeOf(submission, judging))?.listing.targets.has(target.id) === false;
  return !play.writes[play.file] || isCleared ? 'verify' : undefined;
}
