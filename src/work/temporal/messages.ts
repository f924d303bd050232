import * as z from 'zod';
import type { Loop } from '../../spec/loop.ts';
import { isObject, type JsonObject, toJson } from '../../sys/text/json.ts';
import type { Attempt } from '../attempt.ts';
import { hash } from '../steps/fingerprint.ts';
import type { RunPlan } from '../workers/plan.ts';

// What a run and its workers say to each other. Each side checks what it gets, and no message holds a command.

export const ACTIVITY = 'attempt';

/** Temporal refuses a payload past 2 MB. */
export const MAX_INPUT_BYTES = 1_500_000;
export const MAX_LOG_BYTES = 64 * 1024;
const MAX_EVIDENCE_LENGTH = 128 * 1024;

export const activityInputSchema = z.object({
  version: z.literal(1),
  /** A hash of each part of the spec, so that a refusal can name what differs. */
  plan: z.record(z.string(), z.string()),
  key: z.string(),
  root: z.string().min(1),
  id: z.string(),
  /** As JSON text, which keeps a long integer exact. */
  record: z.string(),
  round: z.int(),
  number: z.int(),
  rung: z.int().min(0).optional(),
  writeMode: z.enum(['diagnostic_only', 'worker_owned_writes']),
  evidence: z.string(),
  budgetLeftUsd: z.number().optional(),
});

const usageSchema = z.object({ cost_usd: z.number().optional(), input_tokens: z.number(), output_tokens: z.number() });

/** Sent with each heartbeat. */
export const progressSchema = z.object({
  worker: z.string(),
  step: z.string().optional(),
  line: z.string().optional(),
  usage: usageSchema.optional(),
});

export const replySchema = progressSchema.extend({
  log: z.string(),
  work: z.object({
    outcome: z.enum(['finished', 'failed', 'blocked', 'waiting', 'infra', 'interrupted']),
    symptom: z.string().optional(),
    reason: z.string().optional(),
    findings: z.string().optional(),
    retry_at: z.number().optional(),
    halt: z
      .object({ exit: z.int().min(1).max(4), message: z.string(), skipFinalDiscovery: z.boolean().optional() })
      .optional(),
  }),
});

export type ActivityInput = z.output<typeof activityInputSchema>;
export type Progress = z.output<typeof progressSchema>;
export type Reply = z.output<typeof replySchema>;

export const queueOf = ({ spec }: Loop, taskQueue?: string): string => taskQueue ?? `create-loop/${spec.loop_slug}`;

function sorted(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(sorted);
  return isObject(value)
    ? Object.keys(value)
        .sort()
        .map((key) => [key, sorted(value[key])])
    : value;
}

/** Layout, comments and where a checkout lies make no difference. The write mode is compared by itself. */
export function planHashes({ loop, files }: RunPlan): ActivityInput['plan'] {
  const { root, assumptions, sample, workflow, $schema, write_mode, runtime, ...fields } = loop.spec;
  const parts: JsonObject = { ...fields, ...files };
  for (const [key, value] of Object.entries(runtime)) parts[`runtime.${key}`] = value;
  return Object.fromEntries(
    Object.entries(parts).flatMap(([name, value]) =>
      value === undefined ? [] : [[name, hash(toJson(sorted(value)))]],
    ),
  );
}

/** The richest evidence comes first and the previous failure last, so it is the middle that goes. */
function shortened(evidence: string): string {
  const half = MAX_EVIDENCE_LENGTH / 2;
  if (evidence.length <= MAX_EVIDENCE_LENGTH) return evidence;
  return `${evidence.slice(0, half)}\n[evidence left out]\n${evidence.slice(-half)}`;
}

export function activityInputFor(attempt: Attempt, plan: ActivityInput['plan'], budgetLeftUsd?: number): ActivityInput {
  const { key, cwd: root, target, round, number, rung, writeMode } = attempt;
  return {
    version: 1,
    plan,
    key,
    root,
    id: target.id,
    record: toJson(target.record),
    round,
    number,
    rung,
    writeMode,
    evidence: shortened(attempt.evidence),
    budgetLeftUsd,
  };
}
