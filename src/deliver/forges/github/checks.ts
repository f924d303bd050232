import { lastLines } from '../../../sys/text/phrases.ts';

const LOG_LINES = 120;
const MAX_EARLIER_ERRORS = 20;
const ERROR = '##[error]';

export interface CheckRun {
  id: number;
  name: string;
  conclusion: string | null;
  started_at?: string | null;
  app?: { slug?: string } | null;
  check_suite?: { id: number } | null;
  output?: { title: string | null; summary: string | null };
}

export interface WorkflowRun {
  check_suite_id?: number;
  workflow_id: number;
  event: string;
}

/** One for each workflow, event and name. A commit gets a new suite each time that a workflow is started on it. */
export function newestRuns(runs: CheckRun[], workflowRuns: WorkflowRun[]): CheckRun[] {
  const sourceOf = new Map(workflowRuns.map((run) => [run.check_suite_id, `${run.workflow_id} ${run.event}`]));
  const keyOf = ({ check_suite, app, name }: CheckRun): string =>
    `${sourceOf.get(check_suite?.id) ?? app?.slug} ${name}`;
  const oldestFirst = runs.toSorted(
    (a, b) => Date.parse(a.started_at ?? '') - Date.parse(b.started_at ?? '') || a.id - b.id,
  );
  return [...new Map(oldestFirst.map((run) => [keyOf(run), run])).values()];
}

/** The end of the first step that failed. Later steps, and the runner's clean-up, may print any amount after it. */
export function failureIn(log: string): string {
  const lines = log.split(/\r?\n/).map((line) => line.replace(/^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z ?/, ''));
  const ends = [
    lines.findIndex((line) => line.startsWith(`${ERROR}Process completed`)),
    lines.findLastIndex((line) => line.startsWith(ERROR)),
    lines.indexOf('Post job cleanup.'),
  ];
  const end = (ends.find((at) => at >= 0) ?? lines.length) + 1;
  const earlier = lines.slice(0, Math.max(0, end - LOG_LINES)).filter((line) => line.startsWith(ERROR));
  return [...earlier.slice(0, MAX_EARLIER_ERRORS), lastLines(lines.slice(0, end).join('\n'), LOG_LINES)].join('\n');
}
