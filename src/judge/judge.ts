import type { Branch } from '../deliver/destination.ts';
import { RATCHET } from '../spec/runtime.ts';
import type { Revision } from '../sys/git/repository.ts';
import { oneLine } from '../sys/text/phrases.ts';
import { BrokenSetup } from '../workspace/broken-setup.ts';
import type { DiscoveryGate } from './gates/discovery.ts';
import type { Gate, Objection, Refusal } from './gates/gate.ts';
import { blame, refusal } from './gates/gate.ts';
import { openGates } from './gates/order.ts';
import type { Judges } from './judges.ts';
import { sift } from './queue/sift.ts';
import type { Conflict, Part, Stack, Submission } from './stack.ts';
import { StackBuilder } from './stack.ts';

/** What the gates made of some submissions, on one tip. */
export interface Judgement {
  /** What may land. */
  stack: Stack;
  refused: Map<Part, Refusal>;
  /** Those that conflict with another in the stack, and wait to see whether that lands. */
  postponed: Submission[];
  /** Undefined with `done_when: verified`, where discovery says nothing of a change. */
  discovery?: DiscoveryGate;
}

function conflictRefusal({ conflicts }: Conflict): Refusal {
  return {
    outcome: 'failed',
    symptom: 'landing conflict',
    reason: `The change conflicts with the branch in ${oneLine(conflicts.join(', '), 500)}.`,
    retry: { why: 'The change conflicts with one that landed meanwhile. Starting again from the new tip.' },
  };
}

/** What such a change gives to other targets would be blamed on its neighbours in a stack. */
const goesAlone = ({ attempt }: Submission): boolean => attempt.waived.includes(RATCHET);

/** `copy` and `setup` work on the tip, so if they fail on a change, that is the change's doing. */
export async function ask(gate: Gate, stack: Stack | Conflict, isAlone: boolean): Promise<Objection | undefined> {
  if ('conflicts' in stack) return blame(stack.submission.parts, conflictRefusal(stack));
  return gate(stack, isAlone).catch((error: unknown) => {
    if (error instanceof BrokenSetup && error.commit && error.commit !== stack.tip.commit)
      return refusal('broke the set-up', 'a checkout cannot be set up with it.', error.problem);
    throw error;
  });
}

/** Puts submissions through the gates, cheapest first. Whenever a part is dropped, what is left starts again at the first. */
export async function judgeSubmissions(
  judges: Judges,
  branch: Branch,
  submissions: Submission[],
  tip: Revision,
  earlier: Map<Part, Refusal>,
): Promise<Judgement> {
  const [first] = submissions as [Submission];
  const git = judges.clean.workspace.template.git.with({ signal: first.attempt.signal });
  const builder = new StackBuilder(git, judges.author.committer, tip, submissions);
  const verifiedBy = submissions.length === 1 ? first.verifiedBy : undefined;
  const { discovery, inOrder: gates } = await openGates(judges, branch, tip, first.attempt, verifiedBy);

  const refused = new Map(earlier);
  const postponed: Submission[] = [];
  let parts: Part[] = [];
  for (const submission of submissions) {
    if (submission !== first && (goesAlone(first) || goesAlone(submission))) {
      postponed.push(submission);
      continue;
    }
    const own = submission.parts.filter((part) => !refused.has(part) && (discovery?.isNeeded(part) ?? true));
    const stack = await builder.build([...parts, ...own]);
    if (!('conflicts' in stack)) parts = stack.parts;
    else if (parts.length > 0) postponed.push(submission);
    else for (const part of own) refused.set(part, conflictRefusal(stack));
  }

  for (let next = 0; next < gates.length; ) {
    const { gate } = gates[next] as { gate: Gate };
    const dropped = await sift<Part, Refusal>(parts, async (some, isAlone) =>
      ask(gate, await builder.build(some), isAlone),
    );
    for (const [part, why] of dropped) refused.set(part, why);
    parts = parts.filter((part) => !dropped.has(part));
    next = dropped.size > 0 ? 0 : next + 1;
  }
  return { stack: (await builder.build(parts)) as Stack, refused, postponed, discovery };
}
