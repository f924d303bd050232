import * as z from 'zod';
import { historyRowSchema } from '../state/journal/history.ts';
import { readingSchema, shiftSchema, trySchema } from '../state/numbers.ts';

const amount = z.int().min(0);
const time = z.string().describe('ISO 8601, in UTC.');
const cost = z.number().min(0).nullable().describe('Null when no agent reported one.');

const suggestion = z.object({
  purpose: z.string(),
  command: z.string().describe('For bash or zsh, in the folder where the report was made.'),
});

const log = z.object({
  path: z.string().describe("Relative to the loop's root."),
  kept: z.boolean().describe('False once it has been pruned.'),
  tail: z.string().optional().describe('Its last lines. A large report leaves out those that matter least.'),
});

const change = z.object({
  state: z.enum(['landed', 'held', 'refused', 'interrupted']),
  files: z.array(z.string()).describe('The first 50.'),
  file_count: amount,
  diff: z
    .string()
    .optional()
    .describe('Its start, with a cut marked. A large report leaves out those that matter least.'),
});

const attempt = z.object({
  run: z.string(),
  round: amount,
  started_at: time,
  duration_ms: amount.nullable().describe('Null while it runs, and when a crash hid its end.'),
  outcome: z
    .string()
    .describe('Its verdict, as in the ledger; `running` or `unjudged` before that; `finished` where none is given.'),
  symptom: z.string().optional(),
  reason: z.string().optional(),
  cost_usd: z.number().min(0).optional(),
  commit: z.string().optional(),
  patch: z.string().optional().describe("A change that did not land, relative to the loop's root."),
  findings: z.string().optional(),
  log: log.optional(),
  rung: amount.optional().describe('Which of `runtime.workers` made it, from 0.'),
  rule: z.string().optional().describe("The rule that most of its target's findings were of."),
  findings_before: amount.optional(),
  findings_after: amount.optional(),
  tried: trySchema.optional().describe('With `improve`: what its change measured.'),
  gates: z.array(z.string()).optional().describe('Those that its commit passed.'),
  change: change.optional(),
});

const target = z.object({
  id: z.string(),
  status: z.enum(['resolved', 'open', 'waiting', 'stuck', 'blocked']),
  by_loop: z.boolean().optional().describe('For a resolved target: false if it went away untouched.'),
  symptom: z.string().optional(),
  reason: z.string().optional(),
  by_person: z.string().optional().describe('Who resolved it, through `takeover`.'),
  pull_request: z.string().optional(),
  held: z.string().optional().describe('The patch that waits for approval.'),
  commands: z.array(suggestion).optional().describe('For a fixed target: how to read its change, and to undo it.'),
  attempts: z.array(attempt).describe('Oldest first, those of earlier kept runs included.'),
});

const need = z.object({
  target: z.string().nullable().describe('Null when it is the run itself that needs a person.'),
  repository: z.string().optional(),
  kind: z.enum(['refused', 'halted', 'failed', 'cut short', 'paused', 'stuck', 'blocked', 'held']),
  why: z.string(),
  findings: z.string().optional(),
  patch: z.string().optional(),
  log: log.optional(),
  change: change.optional(),
  commands: z.array(suggestion),
});

const run = z.object({
  id: z.string(),
  kind: z.enum(['work', 'diagnostic', 'repeat']),
  state: z.enum(['running', 'paused', 'stopping', 'finished', 'suspended', 'crashed']),
  exit: amount.nullable(),
  reason: z.string().nullable(),
  started_at: time.nullable(),
  last_seen_at: time.nullable().describe('Its last event. For a crashed run, about when it died.'),
  duration_ms: amount.describe('Without the gap between a crash and the next start.'),
  rounds: amount,
  attempts: amount,
  attempts_ms: amount.describe('The time of its attempts, added up.'),
  time_split: z
    .object({ workers_ms: amount, tests_ms: amount, discovery_ms: amount })
    .describe('Each is added up over all that ran at once. The tests include checks and `verify`.'),
  cost_usd: cost,
  input_tokens: amount,
  output_tokens: amount,
  counts: z.object({ fixed: amount, went_away: amount, open: amount, waiting: amount, stuck: amount, blocked: amount }),
});

const fix = z.object({
  id: z.string(),
  run: z.string().describe('Empty if that is no longer known.'),
  commit: z.string().optional(),
});

const roundCount = z.object({
  round: amount.describe('The counts are those after this round. 0 is the start.'),
  open: amount.describe('Open or waiting.'),
  needs_person: amount,
});

const failureGroup = z.object({
  symptom: z.string(),
  outcome: z.enum(['failed', 'infra']),
  count: amount,
  in_earlier_runs: amount,
  targets: z.array(z.string()),
});

const standing = z.object({
  needs_person: amount,
  to_do: amount.describe('Open or waiting.'),
  findings: amount.nullable(),
  is_last_known: z.boolean().describe('True if the last run did not get a list, so that this is from an earlier one.'),
  covered: amount.nullable().describe('With `--only`: the targets that the run covered.'),
});

const share = z.object({
  name: z.string(),
  tried: amount.describe('Targets given to an attempt that has had its verdict.'),
  helped: amount.describe('Those that were fixed, or left with fewer findings.'),
  duration_ms: amount,
  cost_usd: cost,
});

const number = readingSchema.extend({
  start_to_end: shiftSchema.optional().describe('Measured afresh, at the end of a run that made a commit.'),
  tries: z
    .array(
      z.object({
        fate: z.enum(['kept', 'held', 'dropped']),
        symptom: z.string().optional(),
        shift: shiftSchema.optional().describe('Absent if it was refused before it was measured.'),
      }),
    )
    .describe('Oldest first, those of earlier kept runs included.'),
});

const left = amount.nullable().describe('Null while its list is not known.');

export const repositoryRowSchema = z.object({
  name: z.string().describe('What --repo takes.'),
  source: z.string().describe('Its clone URL, without any login, or its path.'),
  state: z.enum([
    'done',
    'in review',
    'half migrated',
    'to do',
    'needs a person',
    'not started',
    'running',
    'paused',
    'cut short',
    'failed',
    'no longer listed',
  ]),
  is_half_migrated: z.boolean().describe('Some of its targets are fixed or in review, and some are neither.'),
  reason: z.string().nullable().describe('Why its last run ended.'),
  fixed: amount.describe('By all runs.'),
  in_review: left,
  to_do: left,
  needs_person: left,
  findings: left,
  pull_requests: z.array(z.string()).describe('Those that are open.'),
  cost_usd: cost,
});

export const loopReportSchema = z.object({
  loop: z.string(),
  name: z.string(),
  goal: z.string().nullable().describe('For `repeat`, the prompt.'),
  generated_at: time,
  repositories: z
    .array(repositoryRowSchema)
    .optional()
    .describe('With `runtime.repositories`. Each target is then named `REPOSITORY: ID`.'),
  standing: standing
    .nullable()
    .describe('The whole loop, whatever `--only` or `--limit` chose. Null if no list is known.'),
  history: z
    .array(historyRowSchema)
    .describe('Oldest first, up to this run. What has been undone since is back in the last counts.'),
  run: run.nullable().describe('Null when the loop has not run.'),
  needs_person: z.array(need),
  next: z.array(suggestion).describe('Commands that are of use although nothing calls for a person.'),
  queue: z
    .array(z.object({ targets: z.array(z.string()) }))
    .describe('The finished changes that wait for the judge, oldest first.'),
  numbers: z.array(number).optional().describe('Only with `improve`.'),
  fixed: z.array(fix),
  fixed_earlier: z.array(fix).describe('By earlier runs, newest first, and not listed since.'),
  went_away: z.array(z.string()),
  open_by_round: z.array(roundCount),
  failures: z.array(failureGroup).describe('The failed attempts of `targets`, highest count first.'),
  targets: z.array(target).describe('Those that need a person first, resolved ones last.'),
  earlier_targets: z.array(target).describe('Those of `fixed_earlier`.'),
  by_rung: z.array(share).describe('Over the kept runs. Empty with one worker.'),
  by_rule: z.array(share).describe('Over the kept runs. An attempt counts for the commonest rule of its target.'),
  left_out: z.object({ logs: amount, diffs: amount }).describe('The kept logs and changes whose text did not fit.'),
  warnings: z.array(z.string()),
  earlier_runs: z.array(run).describe('Newest first.'),
  later_runs: z.array(z.string()).describe('The ids of the kept runs that came after this one.'),
});

/** What `report --json` prints. Every other view is rendered from it. */
export type LoopReport = z.output<typeof loopReportSchema>;
export type RepositoryRow = z.output<typeof repositoryRowSchema>;
export type RunSummary = z.output<typeof run>;
export type Need = z.output<typeof need>;
export type Suggestion = z.output<typeof suggestion>;
export type Fix = z.output<typeof fix>;
export type RoundCount = z.output<typeof roundCount>;
export type FailureGroup = z.output<typeof failureGroup>;
export type TargetHistory = z.output<typeof target>;
export type AttemptSummary = z.output<typeof attempt>;
export type LogExcerpt = z.output<typeof log>;
export type Change = z.output<typeof change>;
export type LoopStanding = z.output<typeof standing>;
export type Share = z.output<typeof share>;
export type NumberHistory = z.output<typeof number>;
