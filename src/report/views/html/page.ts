import { createHash } from 'node:crypto';
import style from '../../../../templates/report/page.css' with { type: 'text' };
import script from '../../../../templates/report/page.js' with { type: 'text' };
import { oneLine } from '../../../sys/text/phrases.ts';
import type { LoopReport } from '../../schema.ts';
import { aboutRun, hasRun, headline, NO_RUN } from '../wording.ts';
import type { Content } from './markup.ts';
import { html, Markup } from './markup.ts';
import { anchorOf, suggestions } from './parts.ts';
import { sections, tally } from './sections.ts';
import { trendCard } from './trend-chart.ts';

const GENERATOR = html`<meta name="generator" content="create-loop report">`;

/** The Content-Security-Policy hash of a script or style. A browser normalises line breaks to LF before it hashes. */
const hashOf = (source: string): string =>
  `'sha256-${createHash('sha256').update(source.replaceAll('\r\n', '\n')).digest('base64')}'`;

export const isHtmlReport = (text: string): boolean => text.slice(0, 1000).includes(GENERATOR.toString());

/** One page that needs no other file. Its policy lets it load nothing, and run no script but its own. */
export function htmlPage(name: string, header: Content, main: Content): string {
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; style-src ${hashOf(style)}; script-src ${hashOf(script)}`;
  const page = html`<!doctype html>
    <html lang="en">
    <head>
      <meta charset="utf-8">
      ${GENERATOR}
      <meta http-equiv="Content-Security-Policy" content="${policy}">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <title>${name}: report</title>
      <style>${new Markup(style)}</style>
    </head>
    <body>
      <header><p class="eyebrow">create-loop report</p><h1>${name}</h1>${header}</header>
      <main>${main}</main>
      <script type="module">${new Markup(script)}</script>
    </body>
    </html>`;
  return `${page}\n`;
}

export function htmlReport(report: LoopReport): string {
  const name = oneLine(report.name, 300);
  if (!hasRun(report)) return htmlPage(name, html`<p class="headline">${NO_RUN}</p>`, suggestions(report.next));
  const all = sections(report);
  const header = html`
    ${report.goal && html`<p class="goal">${report.run.kind === 'repeat' ? 'Prompt' : 'Goal'}: ${oneLine(report.goal, 500)}</p>`}
    <p class="headline">${headline(report)}</p>
    ${trendCard(report.history)}${tally(report)}
    <p class="note">${oneLine(aboutRun(report), 1000)}</p>
    <nav aria-label="Sections">${all.map(({ title }) => html`<a href="#${anchorOf(title)}">${title}</a>`)}</nav>`;
  return htmlPage(
    name,
    header,
    all.map(({ markup }) => markup),
  );
}
