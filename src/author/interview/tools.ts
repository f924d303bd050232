import { completed } from '../../spec/early-stop.ts';
import type { FormatName } from '../../spec/formats.ts';
import { wordsIn } from '../../sys/text/shell-script.ts';
import { named } from '../project/suites.ts';
import { listingWith, toolIn } from '../project/tools.ts';

interface Amended {
  run: string;
  format?: FormatName;
  report?: string;
}

/** A typed command with the options that a discovery needs, and the format that it then prints, if that is known. */
export function amendCommand(run: string): Amended {
  const report = junitReportOf(run);
  if (report) return { run: completed({ run, format: 'junit' }), format: 'junit', report };
  const tool = wordsIn(run) && toolIn(run);
  if (tool) return listingWith(tool, run);
  // A report is removed once it has been read, so it needs no folder of its own.
  return (!/\s--(?:co|collect-only)\b/.test(run) && named(run, '.', '.')) || { run: completed({ run }) };
}

/** The file under the root that a test runner's options tell it to write JUnit XML to. */
function junitReportOf(run: string): string | undefined {
  if (!/[jx]unit/i.test(run)) return undefined;
  const option =
    /(?:--junit-?xml|--outputFile(?:\.junit)?|--test-reporter-destination|\soutput)[= ](\w[\w./-]*\.xml)\b/;
  return option.exec(run)?.[1];
}
