import { code, fence, inline } from '../../sys/text/markdown.ts';
import { count, oneLine, someOf } from '../../sys/text/phrases.ts';
import type {
  AttemptSummary,
  FailureGroup,
  LoopReport,
  Need,
  RoundCount,
  RunSummary,
  Suggestion,
  TargetHistory,
} from '../schema.ts';
import { type Budget, renderWithinBudget } from './budget.ts';
import { peakOf, textBars } from './figures.ts';
import { lastTries, numberFacts, tryFacts } from './numbers.ts';
import { type BlockPrinters, type Outline, outlineOf, printBlock } from './outline.ts';
import { figuresOf, REPOSITORY_COLUMNS, statesOf } from './repositories.ts';
import { trendOf } from './trend.ts';
import * as say from './wording.ts';

// GitHub refuses a step summary of more than 1 MiB. Two long sections, eight short ones and the repositories come to 980 kB.
const LONG: Budget = { items: 100, bytes: 320_000 };
const SHORT: Budget = { items: 100, bytes: 30_000 };
const REPOSITORIES: Budget = { items: 1000, bytes: 100_000 };
const MAX_ATTEMPTS = 5;
const MAX_ROWS = 20;

type Text = string | false | undefined;

const blocks = (...parts: Text[]): string => parts.filter(Boolean).join('\n\n');

/** Untrusted text as a code span, so that Markdown makes no link, mention or emoji of it. */
const literal = (text: string): string => code(oneLine(text, 300) || '(blank)');

const cell = (text: string): string => literal(text).replaceAll('|', '\\|');

const quoted = (text: string): string => fence(say.clipped(text, 4000), 'text');

const table = (head: string[], rows: string[][]): string =>
  [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

const leftOutNote = (amount: number): Text =>
  amount > 0 && `Left out here: ${say.number(amount)} more. \`create-loop report --json\` has them all.`;

function list<Item>(items: Item[], budget: Budget, render: (item: Item) => string): string {
  const { pieces, leftOut } = renderWithinBudget(budget, items, render);
  const isList = pieces.every((piece) => piece.startsWith('- '));
  return blocks(pieces.join(isList ? '\n' : '\n\n'), leftOutNote(leftOut.flat().length));
}

const suggestion = ({ purpose, command }: Suggestion): string => blocks(`${purpose}:`, fence(command, 'sh'));

function diffBlock(diff: string): string {
  const [shown, rest] = say.splitDiff(diff);
  return blocks(
    fence(shown.join('\n'), 'diff'),
    rest.length > 0 && `${count(rest.length, 'more line')} in \`--html\`.`,
  );
}

function evidence({ findings, patch, log, change }: Pick<Need, 'findings' | 'patch' | 'log' | 'change'>): string {
  return blocks(
    findings && blocks('Diagnosis:', quoted(findings)),
    change?.diff && diffBlock(change.diff),
    patch && `Kept patch: ${literal(patch)}`,
    log && `${say.logLabel(log)}: ${literal(log.path)}`,
    log?.tail && quoted(log.tail),
  );
}

function need([each, ...others]: [Need, ...Need[]]): string {
  const run = each.repository ? literal(each.repository) : 'The run';
  const title = each.target === null ? `${run}: ${each.kind}` : `${literal(each.target)} is ${each.kind}`;
  const likewise =
    others.length > 0 && `Likewise: ${someOf(others, 20, ({ target }) => literal(target ?? '')).join(', ')}`;
  return blocks(`### ${title}`, likewise, quoted(each.why), evidence(each), ...each.commands.map(suggestion));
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

function chart(all: RoundCount[]): string {
  const rounds = say.sampled(all, 20);
  const rows = rounds.map(
    (round) =>
      `${say.roundName(round).padEnd(12)}${textBars(round, peakOf(rounds), 30).join('').padEnd(32)}${say.roundFacts(round)}`,
  );
  return fence(rows.join('\n'), 'text');
}

const PRINTERS: BlockPrinters<Text> = {
  text: ({ text, isNote }) => (isNote ? inline(text) : `**${text}**`),
  needs: ({ groups }) => list(groups, LONG, need),
  commands: ({ commands }) => list(commands, SHORT, suggestion),
  pulls: ({ pulls }) => list(pulls, SHORT, ({ url, targets }) => `- ${literal(url)}: ${count(targets, 'target')}`),
  trend: ({ history }) => trendOf(history)?.text,
  numbers: ({ numbers }) =>
    list(numbers, SHORT, (number) => {
      const tries = lastTries(number, MAX_ROWS).map((each) => oneLine(tryFacts(each), 200));
      return blocks(`${literal(number.name)} ${numberFacts(number)}`, tries.length > 0 && quoted(tries.join('\n')));
    }),
  figures: ({ figures }) =>
    table(
      figures.map(([label]) => label),
      [figures.map(([, value]) => value)],
    ),
  names: ({ names }) => list(names, SHORT, ({ id, note }) => `- ${literal(id)}${note ? ` (${literal(note)})` : ''}`),
  warnings: ({ warnings }) => list(warnings, SHORT, quoted),
  rounds: ({ rounds }) => chart(rounds),
  failures: ({ failures }) => list(failures, SHORT, failure),
  targets: ({ report: { targets, earlier_targets, run } }) =>
    list([...targets, ...earlier_targets], LONG, (each) => target(each, run)),
  repositories({ rows }) {
    const { pieces, leftOut } = renderWithinBudget(REPOSITORIES, rows, (row) =>
      [cell(row.name), statesOf(row).join(', '), ...figuresOf(row)].join(' | '),
    );
    return blocks(
      table(
        REPOSITORY_COLUMNS,
        pieces.map((piece) => [piece]),
      ),
      leftOutNote(leftOut.length),
    );
  },
  table({ columns, rows }) {
    const shown = rows.slice(0, MAX_ROWS).map(([name = '', ...cells]) => [cell(name), ...cells]);
    return blocks(table(columns, shown), leftOutNote(rows.length - shown.length));
  },
};

/** GitHub-flavoured Markdown that fits in a step summary. */
export function printMarkdown({ title, headline, sections }: Outline): string {
  const parts = sections.map((section) =>
    blocks(`## ${inline(section.title)}`, ...section.blocks.map((block) => printBlock(PRINTERS, block))),
  );
  return `${blocks(`# ${inline(title)}`, headline && `**${headline}**`, ...parts)}\n`;
}

export const markdownReport = (report: LoopReport): string => printMarkdown(outlineOf(report));
