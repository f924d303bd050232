import { EXIT } from '../errors.ts';
import { resolveAnswers } from '../spec/resolve.ts';
import { indent, printable } from '../text/phrases.ts';
import { readAnswers, recordResolution, recordWarning, refusal, reporting, sourceName } from './answers.ts';
import { textPrinter } from './output.ts';

export default function validate(file: string, options: { json?: boolean }): Promise<number> {
  return reporting(options, async (report) => {
    const resolution = resolveAnswers(await readAnswers(file));
    recordResolution(report, resolution);
    for (const { field, message } of resolution.warnings) recordWarning(report, field, message);
    if (!resolution.spec) throw refusal(sourceName(file), resolution);

    const out = textPrinter(options);
    out.line(`${sourceName(file)} is valid.`);
    if (report.assumptions.length) out.line(`Defaults taken\n${indent(printable(report.assumptions.join('\n')))}`);
    return EXIT.done;
  });
}
