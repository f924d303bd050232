import type { Spec, WriteMode } from '../../spec/schema.ts';
import { lastLines, oneLine } from '../../sys/text/phrases.ts';

// What the driver and `check` both print.

/** How many targets, failure groups or ledger rows the text lists. The JSON report has every target and group. */
export const SHOWN_ROWS = 50;

const SUCCESS: Record<WriteMode, string> = {
  diagnostic_only: 'success is an accurate diagnosis, with nothing changed',
  worker_owned_writes: "success is the worker's own writes making a target pass",
  choose_each_run: 'the mode chosen for a run defines its success',
};

export function reminder({ write_mode }: Spec): string {
  return `Write mode ${write_mode}: ${SUCCESS[write_mode]}. Manual clean-up does not count as success.`;
}

export const NO_ANSWER = 'A command could not tell how it stands, run after run.';

export const title = (spec: Spec): string => `loop:       ${oneLine(spec.loop_name)}`;
export const evidenceLabel = (name: string): string => `Evidence: ${oneLine(name)}`;
export const localProxyLabel = (command: string): string => `Tests: ${oneLine(lastLines(command, 1), 100)}`;
