import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import * as z from 'zod';
import type { AssignedTarget } from '../../spec/commands/attempt-files.ts';
import type { Loop } from '../../spec/loop.ts';
import { unlessGone } from '../../sys/files/deletable.ts';
import { isObject, type JsonObject, toJson } from '../../sys/text/json.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import type { Attempt } from '../attempt.ts';
import { hash } from '../steps/fingerprint.ts';
import type { RunPlan } from '../workers/plan.ts';
import { packPatch } from './patch.ts';

// What a run and its workers say to each other. Each side checks what it gets, and no message holds a command.

export const ACTIVITY = 'attempt';

/** Temporal refuses a payload past 2 MB. */
const MAX_INPUT_BYTES = 1_500_000;
export const MAX_LOG_BYTES = 64 * 1024;
const MAX_EVIDENCE_LENGTH = 128 * 1024;

/** Why a run cancels an attempt that it saw waiting for a worker. One that a worker has taken since goes on. */
export const HELD_BACK = 'The run is holding back what has not started.';

const commitSchema = z.string().regex(/^([\da-f]{40}|[\da-f]{64})$/);

/** The record is JSON text, which keeps a long integer exact. */
const targetSchema = z.object({ id: z.string(), record: z.string() });

export const activityInputSchema = z.object({
  version: z.literal(2),
  /** A hash of each part of the spec, so that a refusal can name what differs. */
  plan: z.record(z.string(), z.string()),
  key: z.string(),
  /** Tells an attempt's second try from its first. */
  nonce: z.string(),
  root: z.string().min(1),
  /** For a loop with `repositories`: the key of the one that it is in. */
  repository: z.string().optional(),
  /** With `isolation: worktree`. The worker then returns its change. */
  base: commitSchema.optional(),
  startFrom: commitSchema.optional(),
  targets: z.tuple([targetSchema], targetSchema),
  isBatch: z.boolean(),
  round: z.int(),
  number: z.int(),
  rung: z.int().min(0).optional(),
  writeMode: z.enum(['diagnostic_only', 'worker_owned_writes']),
  evidence: z.string(),
  waived: z.array(z.string()),
  /** Packed. */
  refusedPatch: z.string().optional(),
  budgetLeftUsd: z.number().optional(),
});

/** What a worker says is shown and stored, so it is cut to size and cannot steer a terminal. */
const line = (most: number) => z.string().transform((text) => oneLine(text, most));

const amount = z.number().min(0);
const usageSchema = z.object({ cost_usd: amount.optional(), input_tokens: amount, output_tokens: amount });

/** Sent with each heartbeat. */
export const progressSchema = z.object({
  worker: line(200),
  step: line(200).optional(),
  line: line(200).optional(),
  usage: usageSchema.optional(),
  /** What the server said, if it would not take the worker's reply. */
  refusal: line(500).optional(),
});

export const replySchema = progressSchema.extend({
  log: z.string(),
  work: z.object({
    outcome: z.enum(['finished', 'failed', 'blocked', 'waiting', 'infra', 'interrupted']),
    symptom: line(200).optional(),
    reason: z.string().optional(),
    findings: z.string().optional(),
    reportedFailure: z.boolean().optional(),
    isRefused: z.boolean().optional(),
    retry_at: z.number().optional(),
    halt: z
      .object({ exit: z.int().min(1).max(4), message: z.string(), skipFinalDiscovery: z.boolean().optional() })
      .optional(),
  }),
  edits: z
    .object({
      /** Packed. */
      patch: z.string(),
      omissions: z.object({ ignored: z.array(z.string()), repositories: z.array(z.string()) }),
    })
    .optional(),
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

/** Layout, comments and where a checkout lies make no difference. The write mode is compared by itself, and so is a default isolation. */
export function planHashes({ loop, files }: RunPlan): ActivityInput['plan'] {
  const { root, assumptions, sample, workflow, $schema, write_mode, runtime, ...fields } = loop.spec;
  const parts: JsonObject = { ...fields, ...files };
  const given = { ...runtime, isolation: loop.answers.runtime?.isolation };
  for (const [key, value] of Object.entries(given)) parts[`runtime.${key}`] = value;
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

const fits = (input: ActivityInput): boolean => Buffer.byteLength(JSON.stringify(input)) <= MAX_INPUT_BYTES;

/** Undefined if its records are too large to send. */
export async function activityInputFor(
  attempt: Attempt,
  own: Pick<ActivityInput, 'plan' | 'repository' | 'budgetLeftUsd'>,
): Promise<ActivityInput | undefined> {
  const { key, cwd: root, base, startFrom, target, batch, round, number, rung, writeMode, waived, patch } = attempt;
  const asText = ({ id, record }: AssignedTarget) => ({ id, record: toJson(record) });
  const input: ActivityInput = {
    ...{ version: 2, ...own, key, root, base, startFrom, round, number, rung, writeMode, waived },
    nonce: randomUUID(),
    targets: [asText(target), ...(batch?.slice(1).map(asText) ?? [])],
    isBatch: batch !== undefined,
    evidence: shortened(attempt.evidence),
  };
  const refused = patch && unlessGone(() => readFileSync(patch));
  // The refused change is only a hint, so it goes if there is no room for it.
  return [{ ...input, refusedPatch: refused ? await packPatch(refused) : undefined }, input].find(fits);
}
