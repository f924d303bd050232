import * as z from 'zod';
import { type JsonObject, toJson } from '../sys/text/json.ts';
import { FORGES } from './forges.ts';
import { choice, strictObject, text, wholeNumber } from './primitives.ts';

export const SUMMARY_PLACEHOLDER = /\{\{\s*summary\s*\}\}/g;

/** The part of git's rules for a ref's name that people use. */
const BRANCH_NAME = /^(?!HEAD$|refs\/)(?!.*(\.\.|\.lock(\/|$)|\.(\/|$)))\w[\w.+-]*(\/\w[\w.+-]*)*$/;

export const landSchema = strictObject({
  to: choice(['current', 'branch', 'pull_requests']).default('current'),
  branch: text
    .overwrite((name) => name.replace(/\/$/, ''))
    .regex(BRANCH_NAME, 'must be a name for a branch, such as loop/lint.')
    .optional(),
  message: text
    .refine((message) => !message.includes('\n'), 'must be one line. The body and the trailers are added to it.')
    .refine(
      (message) => !message.replace(SUMMARY_PLACEHOLDER, '').includes('{{'),
      'may hold {{summary}}, and no other placeholder.',
    )
    .optional(),
  forge: choice(FORGES).optional(),
  api_url: text
    .overwrite((url) => url.replace(/\/+$/, ''))
    .regex(
      /^https?:\/\/[^\s@?#/]+(\/[^\s?#]*)?$/,
      'must be a URL with no login in it, such as https://git.example.com/api/v1.',
    )
    .refine(URL.canParse, 'must be a URL, such as https://git.example.com/api/v1.')
    .optional(),
  hooks: z.boolean().default(false),
  group_by: choice(['all', 'owner', 'folder', 'target']).default('all'),
  max_files: wholeNumber(1).default(50),
  max_open: wholeNumber(1).default(5),
  per_hour: wholeNumber(1).optional(),
});

export type LandSettings = z.output<typeof landSchema>;

const DEFAULTS = landSchema.parse({});

/** Whether any of a spec's commands calls gh. With pull requests, a checkout has no login for that. */
export function callsGh({ sample: _, ...fields }: { sample?: unknown }): boolean {
  return /(?:\\n|[^\w./-])gh [a-z]/.test(toJson(fields));
}

/** `runtime.land`, with its defaults. */
export function landOf(spec: {
  loop_slug: string;
  runtime: { land?: LandSettings };
}): LandSettings & { branch: string } {
  const land = spec.runtime.land ?? DEFAULTS;
  return { ...land, branch: land.branch ?? `loop/${spec.loop_slug}` };
}

const LANDING_KEYS = ['land', 'approve', 'guards', 'checks', 'may_edit', 'improve'];

/** The first key of `runtime`, as it is given, that is set and that only landing uses. */
export function landingKeyIn(runtime: JsonObject): string | undefined {
  const isSet = (value: unknown): boolean => (Array.isArray(value) ? value.length > 0 : Boolean(value));
  return LANDING_KEYS.find((key) => isSet(runtime[key]));
}
