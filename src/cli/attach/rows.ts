import type { Colour } from '../../report/paint.ts';
import { hasLanded } from '../../report/progress.ts';
import type { RunState } from '../../state/journal/state.ts';
import type { StartedAttempt, TargetState } from '../../state/journal/work-state.ts';
import { WAITS_FOR_INPUT } from '../../work/attempt.ts';
import type { Answer } from './followed-run.ts';

/** In the order of the list: what needs a person, what is under way, what is done, and then the rest. */
export const LABEL_COLOURS = {
  asking: 'magenta',
  held: 'yellow',
  stuck: 'red',
  blocked: 'magenta',
  working: 'cyan',
  approved: 'green',
  rejected: 'yellow',
  reset: 'yellow',
  landed: 'green',
  resolved: 'green',
  refused: 'red',
  worked: 'dim',
  waiting: 'yellow',
  open: 'dim',
} as const satisfies Record<string, Colour>;

export type Label = keyof typeof LABEL_COLOURS;

export interface Row {
  label: Label;
  target: TargetState;
  attempt?: StartedAttempt;
}

export interface Listed {
  state: RunState;
  answers: Map<string, Answer>;
  isLive: boolean;
}

function labelOf({ state, answers }: Listed, { id, status, held }: TargetState): Label {
  if (status === 'resolved') return status;
  if (hasLanded(state, id)) return 'landed';
  const result = state.unjudged.get(id)?.result;
  if (result) return result.outcome === 'failed' && result.patch ? 'refused' : 'worked';
  return answers.get(id) ?? (held ? 'held' : status);
}

/** The targets whose id contains `filter`, in any letter case. */
export function rowsOf(run: Listed, filter = ''): Row[] {
  const attempts = new Map<string, StartedAttempt>();
  // A run that crashed never journalled the end of its attempts.
  for (const attempt of run.isLive ? run.state.active.values() : [])
    for (const { id } of attempt.targets) attempts.set(id, attempt);
  const wanted = filter.toLowerCase();
  const groups = new Map(Object.keys(LABEL_COLOURS).map((label) => [label, [] as Row[]]));
  for (const target of run.state.targets.values()) {
    if (wanted && !target.id.toLowerCase().includes(wanted)) continue;
    const attempt = attempts.get(target.id);
    const active = attempt?.step === WAITS_FOR_INPUT ? 'asking' : 'working';
    const label = attempt ? active : labelOf(run, target);
    groups.get(label)?.push({ label, target, attempt });
  }
  return ([] as Row[]).concat(...groups.values());
}
