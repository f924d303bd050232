import { inline } from '../../sys/text/markdown.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import type { Paint } from '../paint.ts';
import type { LoopReport } from '../schema.ts';
import { html } from './html/markup.ts';
import { htmlPage } from './html/page.ts';
import { section, suggestions } from './html/parts.ts';
import { tally } from './html/sections.ts';
import { trendCard } from './html/trend-chart.ts';
import { Screen } from './screen.ts';
import { trendOf } from './trend.ts';
import { aboutRun, hasRun, headline, NO_RUN } from './wording.ts';

// Every loop of a project, each as the head of its own report.

const TITLE = 'All loops';

const titleOf = ({ name, loop }: LoopReport): string => oneLine(name === loop ? loop : `${name} (${loop})`, 300);

function sentencesOf(report: LoopReport): string[] {
  if (!hasRun(report)) return [NO_RUN];
  return [headline(report), trendOf(report.history)?.text, oneLine(aboutRun(report), 1000)].flatMap(
    (text) => text ?? [],
  );
}

export function terminalOverview(reports: LoopReport[], paint: Paint, columns: number): string {
  const screen = new Screen(paint, columns);
  screen.row(paint('bold', TITLE), 0);
  for (const report of reports) {
    screen.heading(titleOf(report), report.needs_person.length > 0 ? 'red' : 'bold');
    for (const sentence of sentencesOf(report)) screen.text(sentence, 1);
  }
  return screen.lines.join('\n');
}

export function markdownOverview(reports: LoopReport[]): string {
  const parts = reports.flatMap((report) => [`## ${inline(titleOf(report))}`, ...sentencesOf(report).map(inline)]);
  return `${[`# ${TITLE}`, ...parts].join('\n\n')}\n`;
}

export function htmlOverview(reports: LoopReport[]): string {
  const parts = reports.map((report) => {
    const content = hasRun(report)
      ? html`<p class="headline">${headline(report)}</p>${trendCard(report.history)}${tally(report)}<p class="note">${oneLine(aboutRun(report), 1000)}</p>`
      : html`<p>${NO_RUN}</p>${suggestions(report.next)}`;
    return section(titleOf(report), content).markup;
  });
  return htmlPage(TITLE, '', parts);
}
