import * as z from 'zod';
import type { AgentSettings } from './agent.ts';
import { agentSchema } from './agent.ts';
import { choice, nameList, strictObject, text, wholeNumber } from './primitives.ts';

export const PLAIN_GUARDS = ['keep_code', 'no_suppressions', 'keep_tests', 'no_junk'] as const;
export type PlainGuardName = (typeof PLAIN_GUARDS)[number];

/** A built-in check on a change, as the spec sets it. */
export type GuardSetting =
  | { name: PlainGuardName }
  | { name: 'only_versions' | 'keep_links' }
  | { name: 'one_tick'; one_tick: string }
  | { name: 'only'; only: 'targets' | string[] }
  | { name: 'max_lines'; max_lines: number }
  | { name: 'review'; review: AgentSettings };

const plain = choice(
  [...PLAIN_GUARDS, 'only_versions', 'keep_links'],
  `must be one of ${PLAIN_GUARDS.join(', ')}, only_versions, keep_links, {only: ...}, {max_lines: N}, {one_tick: FILE} or {review: AGENT}.`,
);

const withValue = strictObject({
  only: nameList(text, { min: 1 }).optional(),
  max_lines: wholeNumber(1).optional(),
  one_tick: text.optional(),
  review: agentSchema.optional(),
}).refine((given) => Object.keys(given).length === 1, 'takes one key. Make each guard an item of its own.');

function settingOf(given: z.output<typeof plain | typeof withValue>): GuardSetting {
  if (typeof given === 'string') return { name: given };
  const { only = [], max_lines, one_tick, review } = given;
  if (review) return { name: 'review', review };
  if (one_tick) return { name: 'one_tick', one_tick };
  if (max_lines) return { name: 'max_lines', max_lines };
  return { name: 'only', only: only.join().toLowerCase() === 'targets' ? 'targets' : only };
}

export const guardsSchema = z.array(z.union([withValue, plain])).transform((guards) => guards.map(settingOf));

/** A loop's guards. Left out, they are the plain ones, wherever a change can be held back. */
export function guardsOf({ guards, isolation }: { guards?: GuardSetting[]; isolation?: string }): GuardSetting[] {
  return guards ?? (isolation === 'none' ? [] : PLAIN_GUARDS.map((name) => ({ name })));
}

/** Whether a guard can say nothing of edits that have no target, as in `check --changes`. */
export const needsAttempt = (guard: GuardSetting): boolean =>
  guard.name === 'review' || (guard.name === 'only' && guard.only === 'targets');
