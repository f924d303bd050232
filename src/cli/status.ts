import { statSync } from 'node:fs';
import { placePhrase, roundsLeftPhrase } from '../report/event-lines.ts';
import { findAllStores, findStore } from '../state/find-store.ts';
import { type StatusReport, statusOf } from '../state/status.ts';
import type { Store } from '../state/store.ts';
import { EXIT, expectedError } from '../sys/errors.ts';
import { sumOf } from '../sys/sum.ts';
import { oneLine } from '../sys/text/phrases.ts';
import { printJson, textPrinter } from './output.ts';

function describe(status: StatusReport, standing?: string): string {
  const { loop, state, round, rounds_left, active, attempts, pid, last_run } = status;
  if (state !== 'idle') {
    const heading = `${loop}: ${state}, round ${round} (${roundsLeftPhrase(rounds_left)}), process ${pid}`;
    const places = new Map(attempts.flatMap(({ ids, rung, step }) => ids.map((id) => [id, placePhrase(rung, step)])));
    const lines = active.map((id) => `  working on ${[oneLine(id), places.get(id)].filter(Boolean).join(': ')}`);
    return [heading, ...lines].join('\n');
  }
  if (!last_run) return `${loop}: idle. It has not run yet.`;
  if (last_run === 'unfinished') return `${loop}: idle. Its last run was cut short; the same command carries on.`;
  const reason = standing?.includes(last_run.reason) ? '' : ` ${oneLine(last_run.reason, 200)}`;
  return `${loop}: idle. Its last run ended at ${last_run.finished_at} with exit ${last_run.exit}.${reason}`;
}

/** About a fifth of a second's reading. */
const MAX_JOURNAL_BYTES = 4_000_000;

/** The report's first line. It takes reading the journals, so it is left out while a run is going, or if they are large. */
async function standingOf(store: Store): Promise<string | undefined> {
  const bytes = sumOf(store.runs(), (run) => statSync(store.journalPath(run)).size);
  if (bytes > MAX_JOURNAL_BYTES) return '"create-loop report" has its totals.';
  const [{ buildReport }, { hasRun, headline }] = await Promise.all([
    import('../report/model/build.ts'),
    import('../report/views/wording.ts'),
  ]);
  try {
    const report = await buildReport(store, { isBrief: true });
    return hasRun(report) ? headline(report) : undefined;
  } catch (error) {
    // A damaged journal must not keep anyone from learning that no run is going.
    const cause = expectedError(error);
    if (!cause) throw error;
    return `Its runs cannot be read: ${cause.message}`;
  }
}

export default async function status(
  name: string | undefined,
  flags: { json?: boolean; all?: boolean; repo?: string },
): Promise<number> {
  const stores = flags.all ? [...(await findAllStores(name)).values()] : [await findStore(name, flags)];
  if (flags.json) {
    const loops = await Promise.all(
      stores.map(async (store) =>
        store.isWhole ? (await import('../report/model/build.ts')).fullStatusOf(store) : statusOf(store),
      ),
    );
    printJson(flags.all ? { loops } : loops[0]);
    return EXIT.done;
  }
  const printer = textPrinter();
  const { line } = printer;
  for (const store of stores) {
    const found = statusOf(store);
    const standing = found.state === 'idle' && !store.isWhole ? await standingOf(store) : undefined;
    line(describe(found, standing));
    if (store.isWhole)
      line(await (await import('./repositories-view.ts')).startOfReport(store, printer, ['repositories']));
    if (standing) line(`  ${standing}`);
  }
  return EXIT.done;
}
