import { resolve } from 'node:path';
import { prepareFile, writeFiles } from '../author/artifacts/files.ts';
import { buildReport } from '../report/model/build.ts';
import type { Paint } from '../report/paint.ts';
import type { LoopReport } from '../report/schema.ts';
import { htmlReport, isHtmlReport } from '../report/views/html/page.ts';
import { markdownReport } from '../report/views/markdown.ts';
import { slugsIn } from '../spec/locate.ts';
import { findAllStores, findStore } from '../state/find-store.ts';
import { EXIT, UsageError } from '../sys/errors.ts';
import { printJson, textPrinter } from './output.ts';

const DEFAULT_COLUMNS = 100;

interface Flags {
  all?: boolean;
  run?: string;
  json?: boolean;
  markdown?: boolean;
  html?: string;
}

/** A report of one loop or of all, in each of its forms. */
interface Views {
  data: unknown;
  html(): string;
  markdown(): string;
  terminal(paint: Paint, columns: number): Promise<string> | string;
}

function writeHtml(content: string, path: string): void {
  const file = prepareFile({ path: resolve(path), content });
  if (file.existing && !isHtmlReport(file.existing)) {
    throw new UsageError(`${path} exists, and is not an earlier report. Move it, or give --html another name.`);
  }
  writeFiles([file]);
}

async function viewsOfOne(name: string | undefined, run: string | undefined): Promise<Views> {
  const store = await findStore(name);
  // A spec's file name may differ from its slug, and commands take the file name. A `repeat` has no spec.
  const data = await buildReport(store, { run, loopArgument: name ?? slugsIn('.')[0] ?? slugsIn(store.root)[0] });
  return {
    data,
    html: () => htmlReport(data),
    markdown: () => markdownReport(data),
    terminal: async (...screen) => (await import('../report/views/terminal.ts')).terminalReport(data, ...screen),
  };
}

async function viewsOfAll(name: string | undefined): Promise<Views> {
  const { htmlOverview, markdownOverview, terminalOverview } = await import('../report/views/overview.ts');
  const loops: LoopReport[] = [];
  for (const [loopArgument, store] of await findAllStores(name)) loops.push(await buildReport(store, { loopArgument }));
  loops.sort((a, b) => Number(b.needs_person.length > 0) - Number(a.needs_person.length > 0));
  return {
    data: { loops },
    html: () => htmlOverview(loops),
    markdown: () => markdownOverview(loops),
    terminal: (...screen) => terminalOverview(loops, ...screen),
  };
}

export default async function report(
  name: string | undefined,
  { all, run, json, markdown, html }: Flags,
): Promise<number> {
  const views = await (all ? viewsOfAll(name) : viewsOfOne(name, run));
  const printer = textPrinter({ json: json || markdown });
  if (html) {
    writeHtml(views.html(), html);
    printer.line(`Wrote ${html}.`);
  }
  if (json) printJson(views.data);
  else if (markdown) process.stdout.write(views.markdown());
  else if (!html) printer.line(await views.terminal(printer.paint, printer.stream.columns || DEFAULT_COLUMNS));
  return EXIT.done;
}
