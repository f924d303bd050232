import { landingRef } from '../../deliver/landing-ref.ts';
import { openDryJudge } from '../../engine/dry-judge.ts';
import { refuseInsideAttempt } from '../../engine/overrides.ts';
import { withRunner } from '../../spec/commands/runner.ts';
import { isUndecided } from '../../spec/isolation.ts';
import type { Loop } from '../../spec/loop.ts';
import type { LedgerChoice } from '../../state/ledger/path.ts';
import { UsageError } from '../../sys/errors.ts';
import { secretsOf } from '../../work/workers/needs.ts';
import { loadPlan } from '../../work/workers/plan.ts';
import { chooseAdviser, consult } from './adviser.ts';
import { type PastChange, samplesOf } from './past-changes.ts';
import { type ProposedCheck, promptForProposals, proposalsIn, proposalsReply } from './proposals.ts';
import { readRefusals } from './refusals.ts';
import { type TrialResult, tryCheck } from './trial.ts';

export interface LearnOptions extends LedgerChoice {
  agent?: string;
  signal: AbortSignal;
  onWarning(message: string): void;
  onAsking(agent: string, refusals: number): void;
  /** Called for each proposal in turn. `tryOut` runs an agent's command, so a person must have seen that first. */
  onProposal(proposal: ProposedCheck, tryOut: (check: ProposedCheck['check']) => Promise<TrialResult[]>): Promise<void>;
}

/** Has a read-only agent propose checks from a loop's refusals. It writes nothing. Returns how many it was given. */
export async function learnFromRefusals(loop: Loop, options: LearnOptions): Promise<number> {
  const { signal, onWarning } = options;
  refuseInsideAttempt(loop, 'learn');
  if (loop.spec.runtime.isolation !== 'worktree' && !isUndecided(loop)) {
    throw new UsageError(
      `${loop.spec.loop_slug} refuses no changes, so there are none to learn from.\n  Put "isolation: worktree" under runtime.`,
    );
  }
  const refusals = readRefusals(loop, options);
  if (refusals.length === 0) return 0;
  const plan = await loadPlan(loop);
  const adviser = chooseAdviser(plan, options.agent);

  return withRunner(async (runner) => {
    runner.secrets.declare(secretsOf(plan));
    const { judge, judging } = await openDryJudge(loop, runner, signal, onWarning, options);
    const { workspace, committer, clean } = judge;
    const git = workspace.template.project;
    const tip = await git.run('rev-parse', '--verify', await landingRef(git, loop, workspace.repository));
    const place = { judge, judging, clean, commit: tip, signal };

    options.onAsking(adviser.agent.name, refusals.length);
    const { checks } = await consult(adviser, place, promptForProposals(loop, refusals), proposalsReply);
    let samples: PastChange[] | undefined;
    for (const proposal of proposalsIn(checks, refusals, loop.spec, onWarning)) {
      await options.onProposal(proposal, async (check) => {
        samples ??= await samplesOf(refusals, { workspace, committer, tip, signal });
        return tryCheck(check, samples, adviser, place);
      });
    }
    return refusals.length;
  });
}
