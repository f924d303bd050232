import stringWidth from 'string-width';
import type { HistoryRow } from '../../state/journal/history.ts';
import { sumOf } from '../../sys/sum.ts';
import { count, lastLines, oneLine, someOf } from '../../sys/text/phrases.ts';
import { type Colour, type Paint, STATUS_COLOURS } from '../paint.ts';
import type { Need, RepositoryRow, RoundCount, TargetHistory } from '../schema.ts';
import { type Figure, peakOf, textBars } from './figures.ts';
import { lastTries, numberFacts, tryFacts } from './numbers.ts';
import { type BlockPrinters, type Name, type Outline, printBlock } from './outline.ts';
import { figuresOf, REPOSITORY_COLUMNS, statesOf } from './repositories.ts';
import { MAX_ROWS, NO_BREAK, Screen } from './screen.ts';
import { linesOf, sparkline, trendOf } from './trend.ts';
import * as say from './wording.ts';

const LOG_LINES = 4;
const MAX_NAMED = 20;
const TONE_COLOURS = { good: 'green', bad: 'red', wary: 'yellow' } as const;

function showLog(screen: Screen, { log, patch, findings }: Pick<Need, 'log' | 'patch' | 'findings'>): void {
  if (findings) screen.text(`Diagnosis: ${findings}`, 2);
  for (const line of log?.tail && !findings ? lastLines(log.tail, LOG_LINES).split('\n') : [])
    screen.row(screen.paint('dim', `│ ${say.clipped(line, 500).replaceAll('\t', '  ')}`), 2);
  if (log && !log.kept) screen.text('Its log is no longer kept.', 2, 'dim');
  if (patch) screen.text(`Kept patch: ${patch}`, 2, 'dim');
}

function showNeed(screen: Screen, [need, ...others]: [Need, ...Need[]]): void {
  const { paint } = screen;
  screen.row(
    `${paint('red', need.kind)}  ${paint('bold', oneLine(need.target ?? need.repository ?? 'the run', 500))}`,
    1,
  );
  if (others.length > 0)
    screen.text(`Likewise: ${someOf(others, MAX_NAMED, ({ target }) => oneLine(target ?? '', 60)).join(', ')}`, 2);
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

function showRounds(screen: Screen, all: RoundCount[]): void {
  const rounds = say.sampled(all, MAX_ROWS);
  const margin = Math.max(...rounds.map((round) => say.roundName(round).length));
  const room = screen.columns - margin - 6 - Math.max(...rounds.map((round) => say.roundFacts(round).length));
  for (const round of rounds) {
    const [open, forPerson] = textBars(round, peakOf(rounds), Math.max(2, Math.min(30, room)));
    const bars = screen.paint('cyan', open) + screen.paint('red', forPerson) + (open || forPerson ? ' ' : '');
    screen.row(`${say.roundName(round).padEnd(margin)}  ${bars}${say.roundFacts(round)}`, 1);
  }
}

function showTrend(screen: Screen, history: HistoryRow[]): void {
  const trend = trendOf(history);
  if (trend) screen.text(trend.text, 1);
  for (const { measure, counts } of linesOf(history, Math.min(60, screen.columns - 12)))
    screen.row(`${measure.padEnd(9)}${screen.paint('cyan', sparkline(counts))}`, 1);
}

const STATE_COLOURS: Record<string, Colour> = { done: 'green', failed: 'red', 'half migrated': 'yellow' };

/** A table where it fits, and otherwise two lines for each. */
function showRepositories(screen: Screen, repositories: RepositoryRow[]): void {
  const rows = repositories.map((row) => [oneLine(row.name, 60), statesOf(row).join(', '), ...figuresOf(row)]);
  const widths = REPOSITORY_COLUMNS.map((title, at) =>
    Math.max(title.length, ...rows.map((row) => stringWidth(row[at] ?? ''))),
  );
  const padded = (cell: string, at: number): string => {
    const gap = ' '.repeat((widths[at] ?? 0) - stringWidth(cell));
    return at < 2 ? cell + gap : gap + cell;
  };
  const fits = sumOf(widths, (width) => width + 2) <= screen.columns;
  if (fits) screen.row(screen.paint('dim', REPOSITORY_COLUMNS.map(padded).join('  ')), 1);
  for (const row of rows) {
    const [name = '', state = '', ...figures] = fits ? row.map(padded) : row;
    const colour = STATE_COLOURS[state.replace(/,.*/, '').trim()];
    screen.row([name, colour ? screen.paint(colour, state) : state, ...(fits ? figures : [])].join('  '), 1);
    if (!fits) screen.text(labelled(figures.map((figure, at) => [REPOSITORY_COLUMNS[at + 2] ?? '', figure])), 2, 'dim');
  }
}

/** Wrapping keeps a label with its value. */
const labelled = (figures: Figure[]): string =>
  figures.map(([label, value]) => `${label}: ${value}.`.replaceAll(' ', NO_BREAK)).join(' ');

const nameOf = ({ id, note }: Name): string => oneLine(id, 60) + (note ? `${NO_BREAK}(${oneLine(note, 60)})` : '');

const printersFor = (screen: Screen): BlockPrinters<void> => ({
  text: ({ text, isNote }) => screen.text(text, 1, isNote ? 'dim' : undefined),
  needs: ({ groups }) =>
    screen.list(
      groups,
      (group) => showNeed(screen, group),
      (rest) => rest.flat().length,
    ),
  commands: ({ commands }) => screen.list(commands, (command) => screen.suggest(command, 1)),
  pulls: ({ pulls }) =>
    screen.list(pulls, ({ url, targets }) => screen.text(`${oneLine(url, 500)}  ${count(targets, 'target')}`, 1)),
  trend: ({ history }) => showTrend(screen, history),
  numbers: ({ numbers }) =>
    screen.list(numbers, (number) => {
      screen.text(`${oneLine(number.name, 200)} ${numberFacts(number)}`, 1);
      for (const each of lastTries(number, MAX_ROWS))
        screen.text(oneLine(tryFacts(each), 300), 2, each.fate === 'kept' ? 'green' : 'dim');
    }),
  figures: ({ figures }) => screen.text(labelled(figures), 1),
  names: ({ names }) => screen.text(someOf(names.map(nameOf), MAX_NAMED).join(', '), 1),
  warnings: ({ warnings }) => screen.list(warnings, (warning) => screen.text(warning, 1)),
  rounds: ({ rounds }) => showRounds(screen, rounds),
  failures: ({ failures }) =>
    screen.list(failures, (group) => {
      const targets = oneLine(group.targets.slice(0, MAX_NAMED).join(', '), 500);
      screen.row(oneLine(group.symptom, 500), 1);
      screen.row(screen.paint('dim', `${say.failureFacts(group)}: ${targets}`), 2);
    }),
  targets({ report: { targets, run } }) {
    const left = targets.filter((target) => ['open', 'waiting'].includes(say.labelOf(target, run)));
    screen.list(left, (target) => showTarget(screen, target));
    screen.text('Every attempt is in --html and --json.', 1, 'dim');
  },
  repositories: ({ rows }) => showRepositories(screen, rows),
  table: ({ columns: [, ...labels], rows }) =>
    screen.list(rows, ([name = '', ...cells]) => {
      screen.row(oneLine(name, 500), 1);
      screen.text(labelled(labels.map((label, at) => [label, cells[at] ?? ''])), 2, 'dim');
    }),
});

/** Unlike the other printers, it shows only the targets that are still to do, each with its last attempt. */
export function printTerminal({ title, headline, sections }: Outline, paint: Paint, columns: number): string {
  const screen = new Screen(paint, columns);
  const printers = printersFor(screen);
  screen.row(paint('bold', title), 0);
  if (headline) screen.text(headline, 0, sections.some(({ tone }) => tone === 'bad') ? 'red' : undefined);
  for (const { title, amount, tone, blocks } of sections) {
    screen.heading(amount === undefined ? title : `${title} (${say.number(amount)})`, tone && TONE_COLOURS[tone]);
    for (const block of blocks) printBlock(printers, block);
  }
  return screen.lines.join('\n');
}
