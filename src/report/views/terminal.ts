import { count, lastLines, oneLine, someOf } from '../../sys/text/phrases.ts';
import { type Paint, STATUS_COLOURS } from '../paint.ts';
import type { Fix, LoopReport, Need, Share, TargetHistory } from '../schema.ts';
import { peakOf, shareCells, textBars, timeAndCost } from './figures.ts';
import { MAX_NAMED, MAX_ROWS, NO_BREAK, Screen } from './screen.ts';
import { seriesOf, sparkline, trendOf } from './trend.ts';
import * as say from './wording.ts';

const LOG_LINES = 4;

const nameOf = ({ id, commit }: Fix): string => oneLine(id, 60) + (commit ? `${NO_BREAK}(${commit.slice(0, 7)})` : '');

function showLog(screen: Screen, { log, patch, findings }: Pick<Need, 'log' | 'patch' | 'findings'>): void {
  if (findings) screen.text(`Diagnosis: ${findings}`, 2);
  for (const line of log?.tail && !findings ? lastLines(log.tail, LOG_LINES).split('\n') : [])
    screen.row(screen.paint('dim', `│ ${say.clipped(line, 500).replaceAll('\t', '  ')}`), 2);
  if (log && !log.kept) screen.text('Its log is no longer kept.', 2, 'dim');
  if (patch) screen.text(`Kept patch: ${patch}`, 2, 'dim');
}

function showNeed(screen: Screen, [need, ...others]: [Need, ...Need[]]): void {
  const { paint } = screen;
  screen.row(`${paint('red', need.kind)}  ${paint('bold', oneLine(need.target ?? 'the run', 500))}`, 1);
  if (others.length > 0)
    screen.text(
      `Likewise: ${someOf(
        others.map(({ target }) => oneLine(target ?? '', 60)),
        MAX_NAMED,
      ).join(', ')}`,
      2,
    );
  screen.text(need.why, 2);
  showLog(screen, need);
  for (const suggestion of need.commands) screen.suggest(suggestion, 2);
}

function showTarget(screen: Screen, { id, status, symptom, reason, attempts }: TargetHistory): void {
  const last = attempts.at(-1);
  const tries = last ? screen.paint('dim', `  ${count(attempts.length, 'attempt')}, last: ${say.outcomeOf(last)}`) : '';
  screen.row(`${screen.paint(STATUS_COLOURS[status], status)}  ${oneLine(id, 500)}${tries}`, 1);
  const why = symptom ?? reason ?? last?.symptom;
  if (why) screen.row(oneLine(why, 500), 2);
  if (last) showLog(screen, last);
}

function showChart(screen: Screen, { open_by_round }: LoopReport): void {
  const rounds = say.sampled(open_by_round, MAX_ROWS);
  const margin = Math.max(...rounds.map((round) => say.roundName(round).length));
  const room = screen.columns - margin - 6 - Math.max(...rounds.map((round) => say.roundFacts(round).length));
  screen.list('Open by round', rounds, (round) => {
    const [open, forPerson] = textBars(round, peakOf(rounds), Math.max(2, Math.min(30, room)));
    const bars = screen.paint('cyan', open) + screen.paint('red', forPerson);
    screen.row(
      `${say.roundName(round).padEnd(margin)}  ${bars}${open || forPerson ? ' ' : ''}${say.roundFacts(round)}`,
      1,
    );
  });
}

function showTrend(screen: Screen, { history }: LoopReport): void {
  const trend = trendOf(history);
  if (trend) screen.text(trend.text, 0);
  for (const measure of ['targets', 'findings'] as const) {
    const counts = say.sampled(seriesOf(history, measure), Math.min(60, screen.columns - 12));
    if (counts.length > 2) screen.row(`${measure.padEnd(9)}${screen.paint('cyan', sparkline(counts))}`, 1);
  }
}

function showShares(screen: Screen, title: string, shares: Share[]): void {
  screen.list(title, shares, (share) => {
    const [tried, helped, , time, cost] = shareCells(share);
    const facts = [`helped ${helped} of ${tried}`, time, share.cost_usd !== null && cost].filter(Boolean).join(', ');
    screen.row(`${oneLine(share.name, 40)}  ${screen.paint('dim', facts)}`, 1);
  });
}

function showRun(screen: Screen, report: say.FullReport): void {
  const { run, needs_person, fixed, fixed_earlier, went_away, failures, targets, warnings, earlier_runs } = report;
  const people = new Map(targets.flatMap(({ id, by_person }) => (by_person ? [[id, by_person] as const] : [])));
  screen.text(say.headline(report), 0, needs_person.length > 0 ? 'red' : undefined);
  showTrend(screen, report);
  screen.text(say.aboutRun(report), 0, 'dim');
  screen.list('Needs a person', say.likeNeeds(needs_person), (need) => showNeed(screen, need));
  screen.list('Next', report.next, (suggestion) => screen.suggest(suggestion, 1));
  screen.names(run.kind === 'repeat' ? 'Done' : 'Fixed by the loop', fixed.map(nameOf), 'green');
  screen.names('Fixed by earlier runs', fixed_earlier.map(nameOf), 'green');
  screen.names(
    'Resolved, but not by the loop',
    went_away.map((id) => oneLine(id, 60) + (people.has(id) ? ` (by ${oneLine(people.get(id) ?? '')})` : '')),
  );
  showChart(screen, report);
  screen.list('Failures by symptom', failures, (group) => {
    screen.row(oneLine(group.symptom, 500), 1);
    screen.row(
      screen.paint('dim', `${say.failureFacts(group)}: ${oneLine(group.targets.slice(0, MAX_NAMED).join(', '), 500)}`),
      2,
    );
  });
  const left = targets.filter(({ status }) => status === 'open' || status === 'waiting');
  screen.list('Still to do', left, (target) => showTarget(screen, target));
  screen.list('Warnings', warnings, (warning) => screen.text(warning, 1), 'yellow');
  showShares(screen, 'By rung', report.by_rung);
  showShares(screen, 'By rule', report.by_rule);
  screen.heading('Time and cost');
  screen.text(
    timeAndCost(report)
      .map(([label, value]) => `${label}: ${value}.`.replaceAll(' ', NO_BREAK))
      .join(' '),
    1,
  );
  screen.list('Earlier runs', earlier_runs, (earlier) => {
    const { fixed, stuck, blocked } = earlier.counts;
    const facts = `${say.number(fixed)} fixed, ${say.number(stuck + blocked)} for a person, ${say.stateOf(earlier)}`;
    screen.row(`${oneLine(earlier.id)}  ${screen.paint('dim', facts)}`, 1);
  });
  if (earlier_runs.length > 0) screen.text('Add --run ID for the report of one.', 1, 'dim');
}

/** The report for a terminal. Unlike the other views, it omits the attempts of resolved targets. */
export function terminalReport(report: LoopReport, paint: Paint, columns: number): string {
  const screen = new Screen(paint, columns);
  screen.row(paint('bold', oneLine(report.name, 500)), 0);
  if (say.hasRun(report)) showRun(screen, report);
  else {
    screen.text(say.NO_RUN, 0);
    for (const suggestion of report.next) screen.suggest(suggestion, 0);
  }
  return screen.lines.join('\n');
}
