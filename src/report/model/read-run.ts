import { roundedCost } from '../../state/attempt-result.ts';
import type { JournalEntry } from '../../state/journal/events.ts';
import { countsOf, creditLanded, timeSplitOf } from '../../state/journal/progress.ts';
import { replayJournal } from '../../state/journal/replay.ts';
import type { RunState } from '../../state/journal/state.ts';
import type { Store } from '../../state/store.ts';
import { EXIT } from '../../sys/errors.ts';
import type { RoundCount, RunSummary } from '../schema.ts';
import { type Attempts, kindOf } from './attempts.ts';
import { needsPerson } from './standing.ts';

/** What was read from one run's journal. */
export interface ParsedRun {
  summary: RunSummary;
  state: RunState;
  openByRound: RoundCount[];
  warnings: string[];
  /** Whether it exited 3 for another cause than the targets that it left, such as a failed login or a long outage. */
  wasHalted: boolean;
  /** The reason for the last automatic pause. */
  pausedFor?: string;
}

function roundCount(round: number, { counts }: RunState): RoundCount {
  return { round, open: counts.open + counts.waiting, needs_person: counts.stuck + counts.blocked };
}

function stateOf({ ending, activity }: RunState, isLive: boolean): RunSummary['state'] {
  if (ending) return ending.isFinal ? 'finished' : 'suspended';
  return isLive ? activity : 'crashed';
}

const isAboutTargets = ({ counts }: RunSummary, { targets }: RunState): boolean =>
  counts.open === 0 && [...targets.values()].some(needsPerson);

/** Reads a run's journal, and adds its attempts to `attempts`. */
export async function readRun(store: Store, id: string, attempts: Attempts, isLive: boolean): Promise<ParsedRun> {
  const totals = { attempts_ms: 0, input_tokens: 0, output_tokens: 0 };
  const openByRound: RoundCount[] = [];
  const warnings = new Set<string>();
  let startedAt: number | undefined;
  let lastAt = Date.now();
  let pausedFor: string | undefined;
  let hasCost = false;
  let hasHalt = false;

  function visit(entry: JournalEntry, state: RunState): void {
    const attempt = attempts.take(id, entry, state);
    startedAt ??= entry.at;
    lastAt = entry.at;
    switch (entry.type) {
      case 'round_started':
        openByRound.push(roundCount(entry.round - 1, state));
        break;
      case 'attempt_finished':
        totals.attempts_ms += attempt?.duration_ms ?? 0;
        hasHalt ||= entry.halt !== undefined;
        break;
      case 'spent':
        totals.input_tokens += entry.input_tokens;
        totals.output_tokens += entry.output_tokens;
        hasCost ||= entry.cost_usd !== undefined;
        break;
      case 'control':
        pausedFor = entry.why;
        break;
      case 'notice':
        if (entry.level === 'warning') warnings.add(entry.text);
        break;
    }
  }

  const state = await replayJournal(store.journalPath(id), visit);
  if (!isLive) attempts.abandon();
  creditLanded(state);
  if (state.round.number > 0 && state.round.phase === 'judged') openByRound.push(roundCount(state.round.number, state));

  const sinceLastEntry = isLive && !state.ending ? Math.max(0, Date.now() - lastAt) : 0;
  const summary: RunSummary = {
    id,
    kind: kindOf(state),
    state: stateOf(state, isLive),
    exit: state.ending?.exit ?? null,
    reason: state.ending?.reason ?? null,
    started_at: startedAt === undefined ? null : new Date(startedAt).toISOString(),
    last_seen_at: startedAt === undefined ? null : new Date(lastAt).toISOString(),
    duration_ms: state.elapsedMs + sinceLastEntry,
    rounds: state.round.number,
    attempts: state.attempts,
    ...totals,
    time_split: timeSplitOf(state, lastAt + sinceLastEntry),
    cost_usd: hasCost ? roundedCost(state.costUsd) : null,
    counts: countsOf(state),
  };
  const wasHalted = summary.exit === EXIT.needsPerson && (hasHalt || !isAboutTargets(summary, state));
  return { summary, state, openByRound, warnings: [...warnings], wasHalted, pausedFor };
}
