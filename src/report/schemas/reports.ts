import * as z from 'zod';
import { SHORTCUT_NAMES } from '../../author/audit/report.ts';
import { WRITE_MODES } from '../../spec/schema.ts';
import { readingSchema, shiftSchema } from '../../state/numbers.ts';
import { repositoryRowSchema } from '../schema.ts';

// Every object is loose, since a report may gain keys.

const amount = z.int().min(0);

const repository = z.string().optional().describe('With `runtime.repositories`: the one that it is in.');

const perRepository = (shape: z.ZodRawShape) =>
  z
    .array(z.looseObject({ name: z.string(), ...shape }))
    .optional()
    .describe('With `runtime.repositories`.');

const checkedTarget = z.looseObject({
  repository,
  id: z.string(),
  status: z.enum(['open', 'stuck', 'blocked', 'held']).describe('Every status but open needs a person.'),
  failures: amount,
  reason: z.string().optional().describe('Why it is blocked.'),
  finding_count: amount.optional(),
});

export const checkReportSchema = z.looseObject({
  loop: z.string(),
  write_mode: z.enum(WRITE_MODES),
  cwd: z.string(),
  branch: z.string().nullable(),
  state_file: z.string(),
  discovered: amount.describe('Records before dedupe.'),
  finding_count: amount.optional().describe('Only with a format.'),
  findings_by_rule: z
    .array(z.looseObject({ rule: z.string(), count: amount }))
    .optional()
    .describe('Only with a format. The commonest rule first.'),
  numbers: z.array(readingSchema.loose()).optional().describe('Only with `improve`: every number, from one run.'),
  targets: z.array(checkedTarget).describe('What discovery lists, in its order.'),
  unlisted: z.array(checkedTarget).describe('Blocked targets that discovery no longer lists.'),
  repeated_failures: z
    .array(z.looseObject({ key: z.looseObject({ target: z.string() }), count: amount, stuck: z.boolean() }))
    .describe('Every group of a live target, highest count first.'),
  inspected: z.array(
    z.looseObject({ id: z.string(), live: z.boolean(), record: z.unknown(), probe_exit: z.int().nullable() }),
  ),
  local_check: z.enum(['passed', 'failed', 'skipped', 'none']),
  repositories: perRepository({ report: z.looseObject({}).optional(), failure: z.string().optional() }),
});

export const auditReportSchema = z.looseObject({
  loop: z.string(),
  trials: z.array(
    z.looseObject({
      name: z.enum(SHORTCUT_NAMES),
      result: z.enum(['refused', 'lands', 'not_applicable']),
      by: z.string().nullable().describe('The guard, check or gate that refused it.'),
      fix: z.string().nullable().describe('For one that lands: what to add to the spec, as a line of YAML.'),
      detail: z.string().describe('What was played, or why nothing could be.'),
    }),
  ),
});

export const runReportSchema = z.looseObject({
  loop: z.string(),
  write_mode: z.enum(WRITE_MODES),
  exit: amount.describe('The exit code.'),
  rounds: amount,
  attempts: amount,
  cost_usd: z.number().min(0).nullable(),
  finding_count: amount.optional(),
  finding_count_before: amount.optional(),
  findings_by_rule: z.array(z.looseObject({ rule: z.string(), count: amount, before: amount })).optional(),
  numbers: z.array(readingSchema.extend({ start_to_end: shiftSchema.loose().optional() }).loose()).optional(),
  warnings: z.array(z.string()).optional(),
  repositories: perRepository({ exit: amount, reason: z.string(), attempts: amount }),
  targets: z.array(
    z.looseObject({
      repository,
      id: z.string(),
      finding_count: amount.optional(),
      status: z.enum(['resolved', 'open', 'waiting', 'stuck', 'blocked']),
      attempts: amount.describe('In this run.'),
      symptom: z.string().nullable(),
      pull_request: z.string().optional().describe('The address of the pull request that has its change.'),
      by_person: z.string().optional().describe('Who resolved it, with takeover.'),
      record: z.string().optional().describe('In a run that only looks: its record as JSON, cut short if it is long.'),
      evidence: z.string().optional().describe('In such a run: the end of what each evidence command printed.'),
    }),
  ),
});

export const pilotReportSchema = z.looseObject({
  loop: z.string(),
  exit: amount.describe('The exit code.'),
  reason: z.string(),
  targets: runReportSchema.shape.targets.describe('Those that were tried. A resolved one would have been fixed.'),
  numbers: runReportSchema.shape.numbers,
  diff: z.string().describe('All that passed the gates.'),
  patch: z.string().nullable().describe('The file that holds the diff, relative to the root.'),
  cost_usd: z.number().min(0),
  estimate: z
    .looseObject({
      attempts: amount.describe('The attempts that it rests on.'),
      targets: amount,
      yield: z.number().min(0).max(1),
      fixed: amount,
      findings: amount.optional().describe('Only with a format.'),
      findings_cleared: amount.optional(),
      duration_ms: amount,
      cost_usd: z.number().min(0),
    })
    .nullable()
    .describe('For the whole list.'),
  repositories: perRepository({ exit: amount, reason: z.string(), diff: z.string() }),
});

export const diffReportSchema = z.looseObject({
  loop: z.string(),
  changes: z.array(
    z.looseObject({
      state: z.enum(['landed', 'refused', 'held']),
      title: z.string().describe("A commit's subject, or why the change was refused."),
      commit: z.string().optional(),
      patch: z.string(),
    }),
  ),
});

export const statusReportSchema = z.looseObject({
  loop: z.string(),
  state: z.enum(['running', 'paused', 'stopping', 'idle']),
  round: amount.nullable(),
  rounds_left: amount.nullable(),
  active: z.array(z.string()).describe('The ids of the targets being worked on.'),
  attempts: z
    .array(
      z.looseObject({
        attempt: amount,
        ids: z.array(z.string()),
        rung: amount.optional().describe('From 1, for a loop with rungs.'),
        step: z.string().optional(),
        started_at: z.string(),
      }),
    )
    .optional()
    .describe('The attempts under way.'),
  repositories: z
    .array(repositoryRowSchema.loose())
    .optional()
    .describe('With `runtime.repositories`. `active` then names those.'),
});
