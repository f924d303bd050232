import { dirname, join, resolve } from 'node:path';
import { checkAnswers, reportResolution } from '../author/answers.ts';
import { resolveAnswers } from '../spec/resolve.ts';
import { EXIT } from '../sys/errors.ts';
import { indent, printable } from '../sys/text/phrases.ts';
import { readAnswers, refusal, reporting, reportWarnings, sourceName } from './answers.ts';
import { textPrinter } from './output.ts';

export default function validate(file: string, options: { json?: boolean }): Promise<number> {
  return reporting(options, async (report) => {
    const answers = await readAnswers(file);
    const given = resolveAnswers(answers);
    // A spec names its root. For answers, the root is the current folder.
    const root = resolve(given.valid.root === undefined || file === '-' ? '.' : join(dirname(file), given.valid.root));
    const resolution = await checkAnswers(answers, { root, loadPlugins: true });
    reportResolution(report, resolution, root);
    reportWarnings(report, resolution);
    if (!resolution.spec) throw refusal(sourceName(file), resolution);

    const out = textPrinter(options);
    out.line(`${sourceName(file)} is valid.`);
    if (report.assumptions.length) out.line(`Defaults taken\n${indent(printable(report.assumptions.join('\n')))}`);
    return EXIT.done;
  });
}
