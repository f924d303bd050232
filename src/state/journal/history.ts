import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { AppendFile } from '../../sys/files/append-file.ts';
import { unlessGone } from '../../sys/files/deletable.ts';
import { publish } from '../../sys/files/publish.ts';
import { isPresent } from '../../sys/files/walk.ts';
import { toJson } from '../../sys/text/json.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import { totalOf } from '../../sys/text/rule-counts.ts';
import { roundedCost } from '../attempt-result.ts';
import type { Store } from '../store.ts';
import type { Ending } from './events.ts';
import type { HistoryPart } from './history-part.ts';
import { currentTotals } from './progress.ts';
import { parseEntry, replayJournal } from './replay.ts';
import type { RunState } from './state.ts';

const MAX_FIXED_IDS = 1000;

const amount = z.int().min(0);
const known = amount.nullable().describe('Over the whole list. Null if it is not known, as after a failed discovery.');

export const historyRowSchema = z.looseObject({
  run: z.string(),
  part: amount.describe('0, unless the run is watching, and so adds rows as it goes.'),
  started_at: z.string(),
  ended_at: z.string(),
  ended: z
    .enum(['finished', 'refused', 'watching', 'unfinished', 'unknown'])
    .describe('`unknown` is a run of which only the ledger tells.'),
  exit: amount.nullable(),
  reason: z.string().nullable(),
  targets_before: known,
  targets_after: known,
  findings_before: known,
  findings_after: known,
  attempts: amount,
  fixed: amount,
  fixed_ids: z.array(z.string()).describe('The first 1,000.'),
  cost_usd: z.number().min(0).nullable().describe('Null when no agent reported one.'),
});

export type HistoryRow = z.output<typeof historyRowSchema>;

const historyPath = ({ folder }: Store): string => join(folder, 'history.jsonl');

/** A row that says only when. */
export function emptyRow(run: string, ended: HistoryRow['ended'], at: string): HistoryRow {
  const unknown = { targets_before: null, targets_after: null, findings_before: null, findings_after: null };
  return {
    run,
    part: 0,
    started_at: at,
    ended_at: at,
    ended,
    exit: null,
    reason: null,
    ...unknown,
    attempts: 0,
    fixed: 0,
    fixed_ids: [],
    cost_usd: null,
  };
}

/** A journal of an older release has no totals. Its own targets are the whole list, unless `--only` chose them. */
function listSizes(state: RunState, part: HistoryPart, ended: HistoryRow['ended']): Partial<HistoryRow> {
  const { totals, opening, targets, counts, findings, ending } = state;
  if (totals) {
    const [before, after] = [part.before ?? totals, ended === 'unfinished' ? currentTotals(state, totals) : totals];
    return {
      targets_before: before.targets,
      targets_after: after.targets,
      findings_before: before.findings ?? null,
      findings_after: after.findings ?? null,
    };
  }
  if (opening?.flags?.includes('--only') || (targets.size === 0 && ending?.exit !== 0)) return {};
  const ofFindings = findings && { findings_before: totalOf(findings.before), findings_after: totalOf(findings.now) };
  return { targets_before: targets.size, targets_after: targets.size - counts.resolved, ...ofFindings };
}

export function rowOf(
  run: string,
  state: RunState,
  span: HistoryPart,
  ended: HistoryRow['ended'],
  ending: Ending | undefined = state.ending,
): HistoryRow {
  const { part, startedAt = state.lastAt, attempts, fixed, costUsd } = span;
  return {
    ...emptyRow(run, ended, new Date(state.lastAt).toISOString()),
    ...(ending && { exit: ending.exit, reason: oneLine(ending.reason, 1000) }),
    ...listSizes(state, span, ended),
    part,
    started_at: new Date(startedAt).toISOString(),
    attempts,
    fixed: fixed.size,
    fixed_ids: [...fixed].slice(0, MAX_FIXED_IDS),
    cost_usd: costUsd === undefined ? null : roundedCost(costUsd),
  };
}

export function appendHistory(store: Store, rows: HistoryRow[]): void {
  const file = new AppendFile(historyPath(store));
  for (const row of rows) file.append(toJson(row));
  file.flush();
  file.close();
}

/** In the order written. A line that cannot be read is passed over, and of two that a crash left for one part, the later counts. */
export function readHistory(store: Store): HistoryRow[] {
  const lines = unlessGone(() => readFileSync(historyPath(store), 'utf8').split('\n')) ?? [];
  const rows = lines.flatMap((line) => historyRowSchema.safeParse(parseEntry(line.trim())).data ?? []);
  return [...new Map(rows.map((row) => [`${row.run} ${row.part}`, row])).values()];
}

/** Gives the finished runs of an older release their rows, before any is pruned. */
export async function startHistory(store: Store): Promise<void> {
  if (isPresent(historyPath(store))) return;
  const rows: HistoryRow[] = [];
  for (const run of store.runs().filter((each) => store.outcome(each))) {
    // A damaged journal of a finished run must not keep a new run from starting.
    const state = await replayJournal(store.journalPath(run)).catch(() => undefined);
    if (state) rows.push(rowOf(run, state, state.whole, 'finished'));
  }
  if (rows.length > 0) appendHistory(store, rows);
}

/** Notes that a run could not start, so that no report shows the run before it as the last word. A loop that has never run is left without a folder. */
export function recordRefusal(store: Store, { exit, reason }: Ending): void {
  if (!isPresent(store.folder)) return;
  const at = new Date().toISOString();
  appendHistory(store, [{ ...emptyRow(store.newRunId(), 'refused', at), exit, reason: oneLine(reason, 1000) }]);
  publish(store.refusalPath, toJson({ exit, reason, attempts: 0, resolved: 0, finished_at: at }));
}

export const forgetRefusal = (store: Store): void => rmSync(store.refusalPath, { force: true });
