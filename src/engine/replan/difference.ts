import { fieldName } from '../../spec/problems.ts';
import { isObject, toJson } from '../../sys/text/json.ts';

export interface Difference {
  field: string;
  /** Undefined where the field was added, or removed. */
  before: unknown;
  after: unknown;
}

/** Where two values differ, down to the smallest part that does. */
export function differences(before: unknown, after: unknown, path: PropertyKey[] = []): Difference[] {
  if (Array.isArray(before) && Array.isArray(after)) {
    return Array.from({ length: Math.max(before.length, after.length) }, (_, index) =>
      differences(before[index], after[index], [...path, index]),
    ).flat();
  }
  if (isObject(before) && isObject(after)) {
    return Object.keys({ ...before, ...after }).flatMap((key) => differences(before[key], after[key], [...path, key]));
  }
  return toJson(before) === toJson(after) ? [] : [{ field: fieldName(path), before, after }];
}
