import { resolve } from 'node:path';
import { prepareFile, writeFiles } from '../artifacts/files.ts';
import { EXIT, UsageError } from '../errors.ts';
import { buildReport } from '../report/model/build.ts';
import type { LoopReport } from '../report/schema.ts';
import { htmlReport, isHtmlReport } from '../report/views/html/page.ts';
import { markdownReport } from '../report/views/markdown.ts';
import { findStore } from '../run/find-store.ts';
import { slugsIn } from '../spec/locate.ts';
import { printJson, textPrinter } from './output.ts';

const DEFAULT_COLUMNS = 100;

interface Flags {
  run?: string;
  json?: boolean;
  markdown?: boolean;
  html?: string;
}

function writeHtml(report: LoopReport, path: string): void {
  const file = prepareFile({ path: resolve(path), content: htmlReport(report) });
  if (file.existing && !isHtmlReport(file.existing)) {
    throw new UsageError(`${path} exists, and is not an earlier report. Move it, or give --html another name.`);
  }
  writeFiles([file]);
}

export default async function report(name: string | undefined, { run, json, markdown, html }: Flags): Promise<number> {
  const store = await findStore(name);
  // A spec's file name may differ from its slug, and commands take the file name. A `repeat` has no spec.
  const loopArgument = name ?? slugsIn('.')[0] ?? slugsIn(store.root)[0];
  const found = await buildReport(store, { run, loopArgument });
  const printer = textPrinter({ json: json || markdown });

  if (html) {
    writeHtml(found, html);
    printer.line(`Wrote ${html}.`);
  }
  if (json) printJson(found);
  else if (markdown) process.stdout.write(markdownReport(found));
  else if (!html) {
    const { terminalReport } = await import('../report/views/terminal.ts');
    printer.line(terminalReport(found, printer.paint, printer.stream.columns || DEFAULT_COLUMNS));
  }
  return EXIT.done;
}
