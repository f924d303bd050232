import type { HistoryRow } from '../../state/journal/history.ts';
import { count, oneLine } from '../../sys/text/phrases.ts';
import type {
  FailureGroup,
  Fix,
  LoopReport,
  Need,
  NumberHistory,
  RepositoryRow,
  RoundCount,
  Share,
  Suggestion,
} from '../schema.ts';
import { type Figure, RUN_COLUMNS, runCells, SHARE_COLUMNS, shareCells, timeAndCost } from './figures.ts';
import { aboutRepositories } from './repositories.ts';
import { aboutRun, type FullReport, hasRun, headline, likeNeeds, NO_RUN, type OpenPull, openPulls } from './wording.ts';

// What a report says, and in what order. The terminal, Markdown and HTML printers decide only how each block looks.

export interface Name {
  id: string;
  note?: string;
}

export type Block =
  | { kind: 'text'; text: string; isNote?: boolean }
  | { kind: 'needs'; groups: [Need, ...Need[]][] }
  | { kind: 'commands'; commands: Suggestion[] }
  | { kind: 'pulls'; pulls: OpenPull[] }
  | { kind: 'trend'; history: HistoryRow[] }
  | { kind: 'numbers'; numbers: NumberHistory[] }
  | { kind: 'figures'; figures: Figure[] }
  | { kind: 'names'; names: Name[] }
  | { kind: 'warnings'; warnings: string[] }
  | { kind: 'rounds'; rounds: RoundCount[] }
  | { kind: 'failures'; failures: FailureGroup[] }
  | { kind: 'targets'; report: FullReport }
  | { kind: 'repositories'; rows: RepositoryRow[] }
  /** The first cell of a row is a name, which may be any text. */
  | { kind: 'table'; columns: string[]; rows: string[][] };

/** A printer's function for each kind of block. */
export type BlockPrinters<Output> = { [Kind in Block['kind']]: (block: Extract<Block, { kind: Kind }>) => Output };

export const printBlock = <Output>(printers: BlockPrinters<Output>, block: Block): Output =>
  (printers[block.kind] as (block: Block) => Output)(block);

export interface Section {
  title: string;
  /** Shown beside the title. */
  amount?: number;
  tone?: 'good' | 'bad' | 'wary';
  blocks: Block[];
}

export interface Outline {
  title: string;
  headline?: string;
  sections: Section[];
}

const note = (text: string): Block => ({ kind: 'text', text, isNote: true });

/** A section that is left out when it has no item. */
const listing = (title: string, items: unknown[], block: Block, more: Partial<Section> = {}): Section[] =>
  items.length > 0 ? [{ title, blocks: [block], ...more }] : [];

const naming = (title: string, names: Name[], tone?: Section['tone']): Section[] =>
  listing(title, names, { kind: 'names', names }, { amount: names.length, tone });

const nameOfFix = ({ id, commit }: Fix): Name => ({ id, note: commit?.slice(0, 7) });

const nextSteps = ({ next }: LoopReport): Section[] => listing('Next', next, { kind: 'commands', commands: next });

const repositorySections = ({ repositories: rows = [] }: Pick<LoopReport, 'repositories'>): Section[] =>
  listing('Repositories', rows, { kind: 'repositories', rows }, { amount: rows.length });

const needsOf = ({ needs_person: needs }: LoopReport): Section[] =>
  listing('Needs a person', needs, { kind: 'needs', groups: likeNeeds(needs) }, { amount: needs.length, tone: 'bad' });

/** The headline, after how the repositories stand if there are several. */
function fullHeadline(report: FullReport): string {
  const { repositories: rows = [] } = report;
  if (rows.length === 0) return headline(report);
  const isKnown = rows.some(({ to_do }) => to_do !== null);
  return isKnown ? `${aboutRepositories(rows)} ${headline(report)}` : aboutRepositories(rows);
}

function shares(what: string, list: Share[]): Section[] {
  const rows = list.map((share) => [share.name, ...shareCells(share)]);
  return listing(`By ${what.toLowerCase()}`, rows, { kind: 'table', columns: [what, ...SHARE_COLUMNS], rows });
}

function trendAndCost(report: FullReport): Block[] {
  return [
    // A count of numbers that are still open says nothing of how they move.
    ...(report.numbers || report.repositories ? [] : [{ kind: 'trend', history: report.history } as const]),
    { kind: 'figures', figures: timeAndCost(report) },
    note(oneLine(aboutRun(report), 1000)),
    ...(report.repositories ? [note("Add --repo NAME for one repository's trend, logs and changes.")] : []),
  ];
}

function sectionsOf(report: FullReport): Section[] {
  const { run, goal, warnings, open_by_round: rounds, failures, earlier_runs, numbers = [] } = report;
  const isRepeat = run.kind === 'repeat';
  const targets = [...report.targets, ...report.earlier_targets];
  const people = new Map(targets.map(({ id, by_person }) => [id, by_person && `by ${by_person}`]));
  const queued = report.queue.map(({ targets: [id = '', ...others] }) => ({
    id,
    note: others.length > 0 ? `and ${count(others.length, 'more target')}` : undefined,
  }));
  const pulls = openPulls(targets);
  const aim = goal ? [note(`${isRepeat ? 'Prompt' : 'Goal'}: ${oneLine(goal, 500)}`)] : [];
  const runs: Block = { kind: 'table', columns: RUN_COLUMNS, rows: earlier_runs.map(runCells) };
  return [
    repositorySections(report),
    needsOf(report),
    listing('Waiting for review', pulls, { kind: 'pulls', pulls }, { amount: pulls.length, tone: 'wary' }),
    nextSteps(report),
    listing('Numbers', numbers, { kind: 'numbers', numbers }),
    { title: 'Trend and cost', blocks: [...trendAndCost(report), ...aim] },
    listing('Warnings', warnings, { kind: 'warnings', warnings }, { tone: 'wary' }),
    naming('Queued for the judge', queued, 'wary'),
    naming(isRepeat ? 'Done' : 'Fixed by the loop', report.fixed.map(nameOfFix), 'good'),
    naming('Fixed by earlier runs', report.fixed_earlier.map(nameOfFix), 'good'),
    naming(
      'Resolved, but not by the loop',
      report.went_away.map((id) => ({ id, note: people.get(id) })),
    ),
    listing('Open targets by round', report.numbers ? [] : rounds, { kind: 'rounds', rounds }),
    listing('Failures by symptom', failures, { kind: 'failures', failures }),
    listing(isRepeat ? 'Iterations' : 'Targets', targets, { kind: 'targets', report }, { amount: targets.length }),
    shares('Rung', report.by_rung),
    shares('Rule', report.by_rule),
    listing('Earlier runs', earlier_runs, runs, { blocks: [runs, note('Add --run ID for the report of one.')] }),
  ].flat();
}

export function outlineOf(report: LoopReport): Outline {
  const title = oneLine(report.name, 300);
  if (!hasRun(report))
    return { title, headline: NO_RUN, sections: [repositorySections, needsOf, nextSteps].flatMap((of) => of(report)) };
  return { title, headline: fullHeadline(report), sections: sectionsOf(report) };
}

/** Every loop of a project, each with the headline, trend and cost of its own report. */
export function overviewOf(reports: LoopReport[]): Outline {
  const sections = reports.map((report): Section => {
    const { name, loop, needs_person, next } = report;
    const blocks: Block[] = hasRun(report)
      ? [{ kind: 'text', text: fullHeadline(report) }, ...trendAndCost(report)]
      : [
          { kind: 'text', text: NO_RUN },
          { kind: 'commands', commands: next },
        ];
    const title = oneLine(name === loop ? loop : `${name} (${loop})`, 300);
    return { title, tone: needs_person.length > 0 ? 'bad' : undefined, blocks };
  });
  return { title: 'All loops', sections };
}
