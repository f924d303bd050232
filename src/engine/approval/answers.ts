import type { Loop } from '../../spec/loop.ts';
import { typedId } from '../../state/identity.ts';
import { heldPatchPath, KeptChanges } from '../../state/kept-changes.ts';
import type { Ledger } from '../../state/ledger/ledger.ts';
import { type LedgerChoice, ledgerPathOf } from '../../state/ledger/path.ts';
import { awaitsApproval } from '../../state/ledger/standings.ts';
import { storeOf } from '../../state/store.ts';
import { UsageError } from '../../sys/errors.ts';
import { didYouMean, oneLine } from '../../sys/text/phrases.ts';
import { personName, refuseInsideAttempt, withLedger } from '../overrides.ts';

/** The targets that an answer was recorded for. One change may be for several, and then it is answered for all. */
export interface Answered {
  ids: string[];
}

export interface AnswerOptions extends LedgerChoice {
  /** The patch that the person was shown, as `held` in a report gives it. If another is held by now, nothing is recorded. */
  shown?: string;
}

/** By target: the name of its held work. Approved work can still be rejected until it lands. */
function heldIn({ standings }: Ledger): Map<string, string> {
  return new Map(
    [...standings.entries()].flatMap(([id, { held }]) => (held ? [[id, String(held.held)] as const] : [])),
  );
}

function chosenIn(
  held: Map<string, string>,
  given: string[],
  loop: Loop,
  shown: string | undefined,
): [id: string, name: string][] {
  const names = given.map((each) => {
    const id = typedId(each, loop.root);
    const name = held.get(id);
    if (!name)
      throw new UsageError(
        `"${oneLine(id)}" has nothing that waits for approval.${didYouMean(id, [...held.keys()])}\nNothing was recorded.`,
      );
    if (shown !== undefined && shown !== heldPatchPath(loop.spec.loop_slug, name))
      throw new UsageError(`The change for "${oneLine(id)}" has been made again since it was shown. Look at it again.`);
    return name;
  });
  return [...held].filter(([, name]) => names.includes(name));
}

function answering(
  loop: Loop,
  command: string,
  options: AnswerOptions,
  answer: (ledger: Ledger) => string[],
): Answered {
  refuseInsideAttempt(loop, command);
  storeOf(loop).prepare();
  return { ids: withLedger(loop, ledgerPathOf(loop, options), answer) };
}

/** Lets held work go on, in the run under way or the next. */
export function approveTargets(loop: Loop, ids: string[] | 'all', options: AnswerOptions = {}): Answered {
  const store = new KeptChanges(storeOf(loop));
  return answering(loop, 'approve', options, (ledger) => {
    const held = heldIn(ledger);
    const chosen =
      ids === 'all'
        ? [...held].filter(([id]) => awaitsApproval(ledger.standings.of(id)))
        : chosenIn(held, ids, loop, options.shown);
    const [lost] = chosen.find(([, name]) => !store.held(name)) ?? [];
    if (lost !== undefined)
      throw new UsageError(
        `The change that was held for "${oneLine(lost)}" has been altered or removed.\n  Reset that target, and it is made again. Nothing was recorded.`,
      );
    for (const [target, name] of chosen) ledger.append({ target, outcome: 'approved', held: name, by: personName() });
    return chosen.map(([id]) => id);
  });
}

/** Sends the note and the patch to a new attempt. The target is not charged. */
export function rejectTarget(loop: Loop, id: string, { why, ...options }: AnswerOptions & { why: string }): Answered {
  if (!why.trim()) throw new UsageError('Say what should be different, after --why. The next attempt gets that.');
  return answering(loop, 'reject', options, (ledger) => {
    const chosen = chosenIn(heldIn(ledger), [id], loop, options.shown);
    for (const [target, name] of chosen)
      ledger.append({
        target,
        outcome: 'rejected',
        reason: why,
        patch: heldPatchPath(loop.spec.loop_slug, name),
        by: personName(),
      });
    return chosen.map(([target]) => target);
  });
}
