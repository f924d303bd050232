import type { Finding } from '../../state/target.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import type { Coverage } from '../findings.ts';
import { UnreadableOutput } from '../records.ts';

/** A number that a command printed. hyperfine also gives `cpu`, beside the time on the clock. */
export interface Metric {
  name: string;
  value: number;
  cpu?: number;
}

/** What a reader made of a tool's output. Paths may be absolute, or relative to the root. */
export interface Report extends Partial<Coverage> {
  findings: Finding[];
  numbers?: Metric[];
}

/** The reader of one kind of report. */
export interface Format {
  /**
   * Throws `UnreadableOutput` for anything but a whole report. `text` has no BOM, colour codes or carriage returns.
   * `root` is the folder that the tool ran in.
   */
  read(text: string, root: string): Report | Promise<Report>;
  /** Whether its tools print findings on stderr, which is then read after stdout. */
  readsStderr?: boolean;
  /** An exit code that is acceptable only if a fatal finding explains it. */
  fatalExitCode?: number;
  /** Whether exit 1 with no output means that nothing was found, as it does for grep. */
  exitsOneWhenEmpty?: boolean;
}

/** The error for output of the wrong kind. `fix` says how to get the right kind. */
export function notA(expected: string, printed: string, fix: string): UnreadableOutput {
  const start = oneLine(printed.trimStart().slice(0, 400), 120);
  return new UnreadableOutput(
    `${start ? `gave something other than ${expected}: ${start}` : `gave nothing where ${expected} was expected.`}\n${fix}`,
  );
}
