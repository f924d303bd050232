import { currentBranchOf } from '../deliver/current.ts';
import { Author } from '../deliver/messages/author.ts';
import type { JudgeOptions } from '../judge/judge.ts';
import { Judge } from '../judge/judge.ts';
import type { CommandRunner } from '../spec/commands/runner.ts';
import type { Loop } from '../spec/loop.ts';
import { lookingContext } from '../state/ledger/copy.ts';
import type { LedgerChoice } from '../state/ledger/path.ts';
import { ledgerPathOf } from '../state/ledger/path.ts';
import { Committer } from '../sys/git/commit.ts';
import { openProject, Workspace } from '../workspace/workspace.ts';

export interface DryJudge {
  judge: Judge;
  /** On the project's own commit, with a copy of the ledger. */
  judging: JudgeOptions;
}

/** A judge for a command that only looks. Nothing that it makes outlives `runner`. */
export async function openDryJudge(
  loop: Loop,
  runner: CommandRunner,
  signal: AbortSignal,
  warn: (text: string) => void,
  choice?: LedgerChoice,
): Promise<DryJudge> {
  const project = await openProject(loop, runner, warn);
  const ledgerPath = ledgerPathOf(loop, choice);
  const workspace = await Workspace.open({ loop }, project, { ledgerPath });
  const committer = Committer.unsigned(project.repository);
  const [judge, author] = await Promise.all([
    Judge.open(workspace, committer, warn),
    Author.open(workspace, committer, 'none'),
  ]);
  const base = author.baseOf(currentBranchOf(workspace), await workspace.tip(signal));
  const context = lookingContext(ledgerPath, runner.temp);
  return { judge, judging: { base, context, signal } };
}
