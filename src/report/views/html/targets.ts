import { count, oneLine } from '../../../text/phrases.ts';
import type { AttemptSummary, RunSummary, Suggestion, TargetHistory } from '../../schema.ts';
import { type Budget, renderWithinBudget } from '../budget.ts';
import { attemptFacts, type FullReport, labelOf, number, outcomeOf } from '../wording.ts';
import { html, type Markup } from './markup.ts';
import { badge, evidence, literal, paragraph, section, suggestions } from './parts.ts';

const BUDGET: Budget = { items: 20_000, bytes: 12_000_000 };
const MAX_ATTEMPTS = 10;
/** The number of rows shown at first. The rest are in a <template>, which the browser does not lay out. */
const PAGE_SIZE = 50;

function attempt(each: AttemptSummary, run: RunSummary): Markup {
  return html`<li>
    <p>${badge(outcomeOf(each))} <small>${attemptFacts(each, run)}</small></p>
    ${each.symptom && html`<p class="symptom">${oneLine(each.symptom, 300)}</p>`}
    ${each.reason && paragraph(each.reason)}
    ${evidence(each)}
    ${each.commit && html`<p class="note">Commit: ${literal(each.commit)}</p>`}
  </li>`;
}

function row(target: TargetHistory, run: RunSummary, commands: Suggestion[] = []): Markup {
  const { id, symptom, reason, attempts } = target;
  const label = labelOf(target, run);
  const gist = symptom ?? reason ?? attempts.at(-1)?.findings ?? '';
  return html`<details data-status="${label}">
    <summary>${badge(label)}${literal(id)}<span class="gist">${oneLine(gist, 120)}</span><small class="tries">${count(attempts.length, 'attempt')}</small></summary>
    <div class="history">
      ${reason && paragraph(reason)}
      ${attempts.length > MAX_ATTEMPTS && html`<p class="note">These are its last ${MAX_ATTEMPTS} attempts.</p>`}
      ${attempts.length > 0 ? html`<ol>${attempts.slice(-MAX_ATTEMPTS).map((each) => attempt(each, run))}</ol>` : html`<p class="note">No kept run made an attempt on it.</p>`}
      ${suggestions(commands)}
    </div>
  </details>`;
}

/** Every target's history. The page's script shows the filter and the button, and brings in rows from the template. */
export function targetsSection({ run, targets, needs_person }: FullReport): Markup {
  const commands = new Map(needs_person.map((need) => [need.target, need.commands]));
  const { pieces, leftOut } = renderWithinBudget(BUDGET, targets, (target) =>
    row(target, run, commands.get(target.id)),
  );
  const labels = [...new Set(targets.map((target) => labelOf(target, run)))];
  const content = html`
    <div id="filter" role="search" hidden>
      <input type="search" aria-label="Filter by id or symptom" placeholder="Id or symptom">
      <select aria-label="Filter by status"><option value="">Any status</option>${labels.map((label) => html`<option>${label}</option>`)}</select>
    </div>
    <div id="rows" class="card" data-page-size="${PAGE_SIZE}">${pieces.slice(0, PAGE_SIZE)}</div>
    <template id="other-rows">${pieces.slice(PAGE_SIZE)}</template>
    <p class="paging"><span id="shown" role="status">Showing ${number(Math.min(PAGE_SIZE, pieces.length))} of ${number(pieces.length)}.</span><button id="more" type="button" hidden>Show more</button></p>
    ${leftOut > 0 && html`<p class="note">To keep this file small, it leaves out ${count(leftOut, 'target')}. <code>create-loop report --json</code> has them all.</p>`}`;
  return section(run.kind === 'repeat' ? 'Iterations' : 'Targets', content, targets.length);
}
