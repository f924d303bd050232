import { code, fence, inline } from '../../sys/text/markdown.ts';
import { count, oneLine, someOf } from '../../sys/text/phrases.ts';
import type {
  AttemptSummary,
  FailureGroup,
  Fix,
  LoopReport,
  Need,
  RunSummary,
  Share,
  Suggestion,
  TargetHistory,
} from '../schema.ts';
import { type Budget, renderWithinBudget } from './budget.ts';
import { peakOf, RUN_COLUMNS, runCells, SHARE_COLUMNS, shareCells, textBars, timeAndCost } from './figures.ts';
import { trendOf } from './trend.ts';
import * as say from './wording.ts';

// GitHub refuses a step summary of more than 1 MiB. Two long sections and six short ones come to 820 kB.
const LONG: Budget = { items: 100, bytes: 320_000 };
const SHORT: Budget = { items: 100, bytes: 30_000 };
const MAX_ATTEMPTS = 5;

type Block = string | false | undefined;

const blocks = (...parts: Block[]): string => parts.filter(Boolean).join('\n\n');

/** Untrusted text as a code span, so that Markdown makes no link, mention or emoji of it. */
const literal = (text: string): string => code(oneLine(text, 300) || '(blank)');

const quoted = (text: string): string => fence(say.clipped(text, 4000), 'text');

const table = (head: string[], rows: string[][]): string =>
  [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

function section<Item>(title: string, items: Item[], budget: Budget, render: (item: Item) => string): Block {
  const { pieces, leftOut } = renderWithinBudget(budget, items, render);
  const note = `Left out here: ${say.number(leftOut)} more. \`create-loop report --json\` has them all.`;
  const isList = pieces.every((piece) => piece.startsWith('- '));
  return items.length > 0 && blocks(`## ${title}`, pieces.join(isList ? '\n' : '\n\n'), leftOut > 0 && note);
}

const suggestion = ({ purpose, command }: Suggestion): string => blocks(`${purpose}:`, fence(command, 'sh'));

const fix = ({ id, commit }: Fix): string => `- ${literal(id)}${commit ? ` in ${literal(commit.slice(0, 7))}` : ''}`;

function evidence({ findings, patch, log, change }: Pick<Need, 'findings' | 'patch' | 'log' | 'change'>): string {
  return blocks(
    findings && blocks('Diagnosis:', quoted(findings)),
    change?.diff && fence(change.diff, 'diff'),
    patch && `Kept patch: ${literal(patch)}`,
    log && `${say.logLabel(log)}: ${literal(log.path)}`,
    log?.tail && quoted(log.tail),
  );
}

function need([each, ...others]: [Need, ...Need[]]): string {
  const title = each.target === null ? `The run: ${each.kind}` : `${literal(each.target)} is ${each.kind}`;
  const likewise =
    others.length > 0 &&
    `Likewise: ${someOf(
      others.map(({ target }) => literal(target ?? '')),
      20,
    ).join(', ')}`;
  return blocks(`### ${title}`, likewise, quoted(each.why), evidence(each), ...each.commands.map(suggestion));
}

function shares(title: string, list: Share[]): Block {
  const rows = list.slice(0, 20).map((share) => [literal(share.name).replaceAll('|', '\\|'), ...shareCells(share)]);
  return rows.length > 0 && blocks(`## By ${title}`, table([title, ...SHARE_COLUMNS], rows));
}

function failure(group: FailureGroup): string {
  const names = group.targets.slice(0, 5).map(literal).join(', ') + (group.targets.length > 5 ? ', …' : '');
  return `- ${literal(group.symptom)}: ${say.failureFacts(group)} (${names})`;
}

function attempt(each: AttemptSummary, run: RunSummary): string {
  return blocks(
    `**${inline(say.outcomeOf(each))}** (${say.attemptFacts(each, run)})${each.symptom ? `: ${literal(each.symptom)}` : ''}`,
    each.reason && quoted(each.reason),
    ...say.changeFacts(each).map(literal),
    each.commit && `Commit: ${literal(each.commit)}`,
    evidence(each),
  );
}

function target(each: TargetHistory, run: RunSummary): string {
  const { id, attempts, reason } = each;
  const title = `${literal(id)}: ${say.labelOf(each, run)}${each.by_person ? `, by ${literal(each.by_person)}` : ''}${each.pull_request ? `, in ${literal(each.pull_request)}` : ''}`;
  if (attempts.length === 0) return `${title}, with no attempt${reason ? `: ${literal(reason)}` : ''}`;
  const shown = attempts.length > MAX_ATTEMPTS ? `The last ${MAX_ATTEMPTS} of ` : '';
  return blocks(
    title,
    `<details><summary>${shown}${count(attempts.length, 'attempt')}</summary>`,
    ...attempts.slice(-MAX_ATTEMPTS).map((one) => attempt(one, run)),
    '</details>',
  );
}

function chart({ open_by_round }: LoopReport): Block {
  const rounds = say.sampled(open_by_round, 20);
  const rows = rounds.map(
    (round) =>
      `${say.roundName(round).padEnd(12)}${textBars(round, peakOf(rounds), 30).join('').padEnd(32)}${say.roundFacts(round)}`,
  );
  return rows.length > 0 && blocks('## Open targets by round', fence(rows.join('\n'), 'text'));
}

function body(report: say.FullReport): string {
  const { run, earlier_runs } = report;
  const figures = timeAndCost(report);
  return blocks(
    `**${say.headline(report)}**`,
    trendOf(report.history)?.text,
    inline(oneLine(say.aboutRun(report), 1000)),
    section('Needs a person', say.likeNeeds(report.needs_person), LONG, need),
    section('Next', report.next, SHORT, suggestion),
    section(run.kind === 'repeat' ? 'Done' : 'Fixed by the loop', report.fixed, SHORT, fix),
    section('Fixed by earlier runs', report.fixed_earlier, SHORT, fix),
    section('Resolved, but not by the loop', report.went_away, SHORT, (id) => `- ${literal(id)}`),
    chart(report),
    section('Failures by symptom', report.failures, SHORT, failure),
    section(run.kind === 'repeat' ? 'Iterations' : 'Targets', report.targets, LONG, (each) => target(each, run)),
    section('Warnings', report.warnings, SHORT, quoted),
    shares('rung', report.by_rung),
    shares('rule', report.by_rule),
    '## Time and cost',
    table(
      figures.map(([label]) => label),
      [figures.map(([, value]) => value)],
    ),
    earlier_runs.length > 0 &&
      blocks(
        '## Earlier runs',
        table(RUN_COLUMNS, earlier_runs.map(runCells)),
        'Add `--run ID` for the report of one.',
      ),
  );
}

/** GitHub-flavoured Markdown that fits in a step summary. */
export function markdownReport(report: LoopReport): string {
  const rest = say.hasRun(report) ? body(report) : blocks(say.NO_RUN, ...report.next.map(suggestion));
  return `# ${inline(oneLine(report.name, 300))}\n\n${rest}\n`;
}
