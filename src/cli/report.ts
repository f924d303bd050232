import { resolve } from 'node:path';
import { prepareFile, writeFiles } from '../author/artifacts/files.ts';
import { buildReport } from '../report/model/build.ts';
import type { LoopReport } from '../report/schema.ts';
import { isHtmlReport, printHtml } from '../report/views/html/page.ts';
import { printMarkdown } from '../report/views/markdown.ts';
import { type Outline, outlineOf, overviewOf } from '../report/views/outline.ts';
import { slugsIn } from '../spec/locate.ts';
import { findAllStores, findStore } from '../state/find-store.ts';
import { EXIT, UsageError } from '../sys/errors.ts';
import { columnsOf, printJson, textPrinter } from './output.ts';

interface Flags {
  all?: boolean;
  repo?: string;
  run?: string;
  json?: boolean;
  markdown?: boolean;
  html?: string;
}

/** A report of one loop or of all. */
interface Report {
  data: unknown;
  outline: Outline;
}

function writeHtml(content: string, path: string): void {
  const file = prepareFile({ path: resolve(path), content });
  if (file.existing && !isHtmlReport(file.existing)) {
    throw new UsageError(`${path} exists, and is not an earlier report. Move it, or give --html another name.`);
  }
  writeFiles([file]);
}

async function reportOfOne(name: string | undefined, { run, repo }: Flags): Promise<Report> {
  const store = await findStore(name, { repo });
  // A spec's file name may differ from its slug, and commands take the file name. A `repeat` has no spec.
  const data = await buildReport(store, { run, loopArgument: name ?? slugsIn('.')[0] ?? slugsIn(store.root)[0] });
  return { data, outline: outlineOf(data) };
}

async function reportOfAll(name: string | undefined): Promise<Report> {
  const loops: LoopReport[] = [];
  for (const [loopArgument, store] of await findAllStores(name)) loops.push(await buildReport(store, { loopArgument }));
  loops.sort((a, b) => Number(b.needs_person.length > 0) - Number(a.needs_person.length > 0));
  return { data: { loops }, outline: overviewOf(loops) };
}

export default async function report(
  name: string | undefined,
  { all, repo, run, json, markdown, html }: Flags,
): Promise<number> {
  const { data, outline } = await (all ? reportOfAll(name) : reportOfOne(name, { run, repo }));
  const printer = textPrinter({ json: json || markdown });
  if (html) {
    writeHtml(printHtml(outline), html);
    printer.line(`Wrote ${html}.`);
  }
  if (json) printJson(data);
  else if (markdown) process.stdout.write(printMarkdown(outline));
  else if (!html) {
    const { printTerminal } = await import('../report/views/terminal.ts');
    printer.line(printTerminal(outline, printer.paint, columnsOf(printer)));
  }
  return EXIT.done;
}
