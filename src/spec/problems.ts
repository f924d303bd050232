import type * as z from 'zod';
// Importing it through `z.core` would bring all of zod's locales into the bundle.
import { toDotPath } from 'zod/v4/core';
import { toJson } from '../sys/text/json.ts';
import { indent, oneLine } from '../sys/text/phrases.ts';

export interface Problem {
  /** Where it is, such as `runtime.timeout` or `evidence_sources[1].name`. */
  field: string;
  message: string;
  line?: number;
}

export interface PlacedProblem {
  path: PropertyKey[];
  message: string;
  /** An unknown key under `path`. The problem is reported at that key's line. */
  unknownKey?: string;
}

export const fieldName = (path: PropertyKey[]): string => toDotPath(path);

type Issue = z.core.$ZodIssue;

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  int: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list',
  tuple: 'a list',
  object: 'an object',
  record: 'an object',
};

/** The wording for mistakes that a schema has no message of its own for. */
export const defaultWording: z.core.$ZodErrorMap = (issue) => {
  if (issue.code !== 'invalid_type') return undefined;
  if (issue.input === undefined) return 'is missing.';
  const wantsQuotes = issue.expected === 'string' && issue.input !== null;
  const got = oneLine(toJson(issue.input), 60);
  return `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}, not ${got}.${wantsQuotes ? ' Put it in quotes.' : ''}`;
};

function isWrongType(issue: Issue): boolean {
  if (issue.path.length > 0) return false;
  if (issue.code === 'invalid_union') return issue.errors.every((branch) => branch.some(isWrongType));
  return issue.code === 'invalid_type';
}

/** Flattens a zod issue into problems. For a union, it reports only the alternative that the input most resembles. */
function flatten(issue: Issue, prefix: PropertyKey[]): PlacedProblem[] {
  const path = [...prefix, ...issue.path];
  if (issue.code === 'unrecognized_keys') return [{ path, message: issue.message, unknownKey: issue.keys[0] }];
  if (issue.code !== 'invalid_union') return [{ path, message: issue.message }];
  const meant = issue.errors.find((branch) => !branch.some(isWrongType)) ?? issue.errors[0];
  return meant?.flatMap((inner) => flatten(inner, path)) ?? [{ path, message: issue.message }];
}

export function placedProblems(error: z.ZodError, prefix: PropertyKey[] = []): PlacedProblem[] {
  return error.issues.flatMap((issue) => flatten(issue, prefix));
}

export function problemsOf(error: z.ZodError, prefix: PropertyKey[] = []): Problem[] {
  return placedProblems(error, prefix).map(({ path, message }) => ({ field: fieldName(path), message }));
}

export function formatProblems(source: string, problems: Problem[]): string {
  return problems
    .map(({ field, message, line }) => `${source}${line ? `:${line}` : ''}: ${field}: ${indent(message).trimStart()}`)
    .join('\n');
}
