import { judgesPushes } from '../judge/gates/built-in.ts';
import { Judge } from '../judge/judge.ts';
import type { Committer } from '../sys/git/commit.ts';
import type { PushGates } from '../work/isolation/scratch.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { contextOf, submissionFor } from './landing/queued.ts';

export async function pushGatesIn(
  workspace: Workspace,
  committer: Committer,
  warn: (text: string) => void,
): Promise<PushGates> {
  const judge = await Judge.open(workspace, committer, warn);
  return async (attempt, change) => {
    const submission = submissionFor(attempt, change, {}, workspace);
    const base = { name: attempt.key, tip: { commit: change.base, tree: change.baseTree } };
    const judging = { base, context: contextOf(attempt), signal: attempt.signal };
    const refusals = await judge.refusalsOf(submission, judging, judge.gates.filter(judgesPushes));
    judge.forget();
    for (const { output = '' } of refusals) attempt.log(output);
    const [first] = refusals;
    return first && { symptom: first.symptom, why: refusals.map(({ why }) => why).join(' ') };
  };
}
