import { createHash } from 'node:crypto';
import style from '../../../../templates/report/page.css' with { type: 'text' };
import script from '../../../../templates/report/page.js' with { type: 'text' };
import type { LoopReport } from '../../schema.ts';
import { type Outline, outlineOf, printBlock, type Section } from '../outline.ts';
import { number } from '../wording.ts';
import { PRINTERS } from './blocks.ts';
import { html, Markup } from './markup.ts';

const GENERATOR = html`<meta name="generator" content="create-loop report">`;

/** The Content-Security-Policy hash of a script or style. A browser normalises line breaks to LF before it hashes. */
const hashOf = (source: string): string =>
  `'sha256-${createHash('sha256').update(source.replaceAll('\r\n', '\n')).digest('base64')}'`;

export const isHtmlReport = (text: string): boolean => text.slice(0, 1000).includes(GENERATOR.toString());

const anchorOf = (title: string): string => title.toLowerCase().replace(/\W+/g, '-');

const section = ({ title, amount, tone, blocks }: Section): Markup =>
  html`<section id="${anchorOf(title)}" class="${tone}">
    <h2>${title}${amount !== undefined && html` <small>${number(amount)}</small>`}</h2>
    ${blocks.map((block) => printBlock(PRINTERS, block))}
  </section>`;

/** One page that needs no other file. Its policy lets it load nothing, and run no script but its own. */
export function printHtml({ title, headline, sections }: Outline): string {
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; style-src ${hashOf(style)}; script-src ${hashOf(script)}`;
  const page = html`<!doctype html>
    <html lang="en">
    <head>
      <meta charset="utf-8">
      ${GENERATOR}
      <meta http-equiv="Content-Security-Policy" content="${policy}">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <title>${title}: report</title>
      <style>${new Markup(style)}</style>
    </head>
    <body>
      <header>
        <h1>${title}</h1>${headline && html`<p class="headline">${headline}</p>`}
        <nav aria-label="Sections">${sections.map((each) => html`<a href="#${anchorOf(each.title)}">${each.title}</a>`)}</nav>
      </header>
      <main>${sections.map(section)}</main>
      <script type="module">${new Markup(script)}</script>
    </body>
    </html>`;
  return `${page}\n`;
}

export const htmlReport = (report: LoopReport): string => printHtml(outlineOf(report));
