import { count, oneLine } from '../../../sys/text/phrases.ts';
import type { AttemptSummary, LoopReport, RunSummary, Suggestion, TargetHistory } from '../../schema.ts';
import { type Budget, renderWithinBudget } from '../budget.ts';
import { attemptFacts, changeFacts, type FullReport, labelOf, leftOutNote, number, outcomeOf } from '../wording.ts';
import { html, type Markup } from './markup.ts';
import { badge, evidence, literal, paragraph, pullLink, suggestions } from './parts.ts';

const BUDGET: Budget = { items: 20_000, bytes: 12_000_000 };
const MAX_ATTEMPTS = 10;
/** The number of rows shown at first. The rest are in a <template>, which the browser does not lay out. */
const PAGE_SIZE = 50;

function attempt(each: AttemptSummary, run: RunSummary): Markup {
  return html`<li>
    <p>${badge(outcomeOf(each))} <small>${attemptFacts(each, run)}</small></p>
    ${each.symptom && html`<p class="symptom">${oneLine(each.symptom, 300)}</p>`}
    ${each.reason && paragraph(each.reason)}
    ${changeFacts(each).map((fact) => html`<p>${oneLine(fact, 1000)}</p>`)}
    ${evidence(each)}
    ${each.commit && html`<p class="note">Commit: ${literal(each.commit)}</p>`}
  </li>`;
}

function row(target: TargetHistory, run: RunSummary, commands: Suggestion[] = target.commands ?? []): Markup {
  const { id, symptom, reason, attempts } = target;
  const label = labelOf(target, run);
  const gist = (target.by_person && `by ${target.by_person}`) ?? symptom ?? reason ?? attempts.at(-1)?.findings ?? '';
  return html`<details data-status="${label}">
    <summary>${badge(label)}${literal(id)}<span class="gist">${oneLine(gist, 120)}</span><small class="tries">${count(attempts.length, 'attempt')}</small></summary>
    <div class="history">
      ${reason && paragraph(reason)}
      ${target.pull_request && html`<p>Pull request: ${pullLink(target.pull_request)}</p>`}
      ${attempts.length > MAX_ATTEMPTS && html`<p class="note">These are its last ${MAX_ATTEMPTS} attempts.</p>`}
      ${attempts.length > 0 ? html`<ol>${attempts.slice(-MAX_ATTEMPTS).map((each) => attempt(each, run))}</ol>` : html`<p class="note">No kept run made an attempt on it.</p>`}
      ${suggestions(commands)}
    </div>
  </details>`;
}

const sizeOf = (piece: Markup): number => Buffer.byteLength(piece.toString());

function withoutText({ attempts, ...target }: TargetHistory): TargetHistory {
  const brief = ({ log, change, ...rest }: AttemptSummary): AttemptSummary => ({
    ...rest,
    log: log && { ...log, tail: undefined },
    change: change && { ...change, diff: undefined },
  });
  return { ...target, attempts: attempts.map(brief) };
}

/** Every target gets a row before any gets its logs and diffs. Those then go to the first, which matter most. */
function renderRows(
  targets: TargetHistory[],
  render: (target: TargetHistory) => Markup,
): { pieces: Markup[]; leftOut: number; brief: LoopReport['left_out'] } {
  const brief = { logs: 0, diffs: 0 };
  const whole = renderWithinBudget(BUDGET, targets, render);
  if (whole.leftOut.length === 0) return { pieces: whole.pieces, leftOut: 0, brief };

  const rows = renderWithinBudget(BUDGET, targets, (target) => {
    const piece = render(withoutText(target));
    return { target, piece, toString: () => piece.toString() };
  });
  let room = rows.pieces.reduce((left, { piece }) => left - sizeOf(piece), BUDGET.bytes);
  const pieces = rows.pieces.map(({ target, piece }) => {
    const [logs, diffs] = [
      target.attempts.filter(({ log }) => log?.tail),
      target.attempts.filter(({ change }) => change?.diff),
    ];
    const full = logs.length + diffs.length > 0 ? render(target) : piece;
    const more = sizeOf(full) - sizeOf(piece);
    if (more <= room) {
      room -= more;
      return full;
    }
    brief.logs += logs.length;
    brief.diffs += diffs.length;
    return piece;
  });
  return { pieces, leftOut: rows.leftOut.length, brief };
}

/** Every target's history. The page's script shows the filter and the button, and brings in rows from the template. */
export function targetRows(report: FullReport): Markup {
  const { run, needs_person } = report;
  const targets = [...report.targets, ...report.earlier_targets];
  const commands = new Map(needs_person.map((need) => [need.target, need.commands]));
  const render = (target: TargetHistory): Markup => row(target, run, commands.get(target.id));
  const { pieces, leftOut, brief } = renderRows(targets, render);
  const textNote = leftOutNote({ logs: report.left_out.logs + brief.logs, diffs: report.left_out.diffs + brief.diffs });
  const labels = [...new Set(targets.map((target) => labelOf(target, run)))];
  return html`
    <div id="filter" role="search" hidden>
      <input type="search" aria-label="Filter by id, symptom or log" placeholder="Id, symptom or log">
      <select aria-label="Filter by status"><option value="">Any status</option>${labels.map((label) => html`<option>${label}</option>`)}</select>
    </div>
    <div id="rows" class="card" data-page-size="${PAGE_SIZE}">${pieces.slice(0, PAGE_SIZE)}</div>
    <template id="other-rows">${pieces.slice(PAGE_SIZE)}</template>
    <p class="paging"><span id="shown" role="status">Showing ${number(Math.min(PAGE_SIZE, pieces.length))} of ${number(pieces.length)}.</span><button id="more" type="button" hidden>Show more</button></p>
    ${textNote && html`<p class="note">${textNote}</p>`}
    ${leftOut > 0 && html`<p class="note">To keep this file small, it leaves out ${count(leftOut, 'target')}. <code>create-loop report --json</code> has them all.</p>`}`;
}
