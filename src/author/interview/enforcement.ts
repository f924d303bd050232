import { gatesOf, judgesPushes } from '../../judge/gates/built-in.ts';
import type { Gate } from '../../judge/gates/gate.ts';
import type { ValidFields } from '../../spec/cross-field.ts';
import type { Runtime } from '../../spec/runtime.ts';
import type { Spec } from '../../spec/schema.ts';

/** A success criterion, and what this loop does about it. */
export interface Enforcement {
  say: string;
  checkedBy: string[];
  /** The gates that the criterion names and this loop does not have. */
  missing: string[];
}

/** Whether the loop has gates for `audit` to test. */
export const isAuditable = ({ runtime, write_mode }: ValidFields): boolean =>
  runtime.isolation === 'worktree' && write_mode !== 'diagnostic_only';

/** Where no change lands, these have a say, but only after the worker has acted. */
const AFTERWARDS: Record<Exclude<Runtime['isolation'], 'worktree'>, string[]> = {
  none: ['protect', 'verify', 'discovery', 'tests'],
  scratch: ['verify', 'discovery'],
};

/** The gates that judge this loop's attempts. */
export function gatesInForce(spec: Spec): Gate[] {
  const { isolation } = spec.runtime;
  if (spec.write_mode === 'diagnostic_only') return [];
  if (isolation === 'worktree') return gatesOf(spec);
  return gatesOf(spec).filter(
    (gate) => AFTERWARDS[isolation].includes(gate.id) || (isolation === 'scratch' && judgesPushes(gate)),
  );
}

/** It goes by each criterion's `by`, never by its wording. The `review` guard reads them all. */
export function enforcementOf(spec: Spec): Enforcement[] {
  const inForce = new Set(gatesInForce(spec).map(({ id }) => id));
  return spec.success_criteria.map(({ say, by }) => ({
    say,
    checkedBy: [...new Set([...by, 'review'])].filter((id) => inForce.has(id)),
    missing: by.filter((id) => !inForce.has(id)),
  }));
}

/** Such as "checked by tests; this loop has no keep_code". */
export function describeEnforcement({ checkedBy, missing }: Enforcement, spell = (id: string): string => id): string {
  const lacks = missing.length > 0 ? `; this loop has no gate ${missing.map(spell).join(' or ')}` : '';
  return `checked by ${checkedBy.map(spell).join(', ') || 'nothing'}${lacks}`;
}
