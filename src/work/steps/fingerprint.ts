import { asksAboutFailure } from '../../spec/migrate.ts';
import { FINGERPRINT_LENGTH } from '../../state/checkpoint.ts';
import { hashOf } from '../../sys/text/hash.ts';
import { isObject } from '../../sys/text/json.ts';

const STEP_LISTS = ['do', 'else', 'catch', 'finally', 'sequence', 'parallel', 'tap'];

/** Keys whose values are plain data, where a key such as `do` does not hold steps. */
const OPAQUE = ['in', 'schema'];

export const hash = (content: string): string => hashOf(content, FINGERPRINT_LENGTH);

/** A step with its keys sorted and its nested steps removed, so that changing one keeps the fingerprints before it. */
export function withoutNestedSteps(value: unknown, key = ''): unknown {
  if (Array.isArray(value)) return STEP_LISTS.includes(key) ? null : value.map((item) => withoutNestedSteps(item));
  if (!isObject(value)) return value;
  // The migration adds this key, and the results in an earlier release's journal must still match.
  const isImplied = (inner: string): boolean =>
    inner === 'on_error' && value.on_error === 'continue' && asksAboutFailure(value);
  return Object.keys(value)
    .filter((inner) => !isImplied(inner))
    .sort()
    .map((inner) => [inner, OPAQUE.includes(inner) ? value[inner] : withoutNestedSteps(value[inner], inner)]);
}
