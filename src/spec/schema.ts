import * as z from 'zod';
import { DEFAULT_FAIL_RULE, failRuleSchema } from './fail-rule.ts';
import { defaultExitCodes, FORMAT_NAMES, type FormatName } from './formats.ts';
import { SPEC_VERSION } from './migrate.ts';
import { choice, decidingCommand, field, oneOrMany, strictObject, text, wholeNumber } from './primitives.ts';
import { pathUnderRoot, runtimeSchema } from './runtime.ts';
import { type TestCommand, testCommandsSchema } from './test-command.ts';
import { workflowSchema } from './workflow.ts';

export const WRITE_MODES = ['diagnostic_only', 'worker_owned_writes', 'choose_each_run'] as const;
export type WriteMode = (typeof WRITE_MODES)[number];

export interface DiscoveryCommand {
  run: string;
  select?: string;
  format?: FormatName;
  /** The file that the command writes its report to, relative to the root. Without it, stdout is read. */
  report?: string;
  ok_exit_codes: number[];
}

export interface Criterion {
  say: string;
  /** The ids of the gates that enforce it. */
  by: string[];
}

export interface Blocker {
  reason: string;
  when?: string;
}

export interface EvidenceSource {
  name: string;
  command?: string;
}

export const isNone = (value: unknown): boolean => typeof value === 'string' && /^\s*none\.?\s*$/i.test(value);

const dottedPath = text.regex(/^[^\s.[\]][^\n[\]]*$/, 'must be a dotted path such as head.ref, with no leading dot.');

const discoveryCommand = z.union([
  decidingCommand.transform((run): DiscoveryCommand => ({ run, ok_exit_codes: [0] })),
  strictObject({
    run: decidingCommand,
    select: dottedPath.optional(),
    format: choice(FORMAT_NAMES).optional(),
    report: pathUnderRoot.optional(),
    ok_exit_codes: z.array(wholeNumber(0, 255)).min(1, 'needs at least one code.').optional(),
  }).transform(
    (command): DiscoveryCommand => ({
      ...command,
      ok_exit_codes: command.ok_exit_codes ?? defaultExitCodes(command.format),
    }),
  ),
]);

const criterion = z.union([
  text.transform((say): Criterion => ({ say, by: [] })),
  strictObject({ say: text, by: oneOrMany(text).default([]) }),
]);

const blocker = z.union([
  text.transform((reason): Blocker => ({ reason })),
  strictObject({ reason: text, when: text.optional() }),
]);

const evidenceSource = z.union([
  text.transform((name): EvidenceSource => ({ name })),
  strictObject({ name: text, command: text.optional() }),
]);

/** The 13 fields, in the order of the interview. */
export const FIELDS = {
  loop_name: field(text.max(200, 'is longer than 200 characters.'), 'A short name.', 'Fix red pull requests'),
  loop_slug: field(
    text.max(64, 'is longer than 64 characters.').regex(/^[a-z0-9]+(-[a-z0-9]+)*$/, 'must be kebab-case.'),
    'Names the files. Made from the name if left out.',
    'fix-prs',
  ),
  goal: field(text, 'One sentence: the end state.', 'Every open pull request of ours has passing checks.'),
  motivation: field(text, 'Why the loop exists.', 'Red pull requests hold up the release.'),
  target_scope: field(text, 'What the loop watches.', 'Our open pull requests whose checks fail'),
  target_discovery_command: field(
    oneOrMany(discoveryCommand, { min: 1 }).transform((commands): DiscoveryCommand[] => commands),
    'Prints the targets that are left, as JSON, one a line, or as findings in a `format`. Several commands are merged.',
    'gh pr list --search status:failure --limit 500 --json number,title',
  ),
  target_identity_key: field(
    oneOrMany(dottedPath, { min: 1 }),
    'What names a target from round to round: a dotted path, a list of paths, or "line".',
    'number',
  ),
  success_criteria: field(
    oneOrMany(criterion, { min: 1 })
      .transform((criteria): Criterion[] => criteria)
      .refine((criteria) => !criteria.some(({ say }) => isNone(say)), 'cannot be "none": say what proves a fix.'),
    'What must be observably true of a finished target. Never inferred from the goal. `by` lists the gates that enforce it.',
    ['All required checks pass', { say: 'No test was deleted or skipped', by: ['keep_tests'] }],
  ),
  human_only_blockers: field(
    oneOrMany(blocker).transform((items): Blocker[] => items.filter(({ reason }) => !isNone(reason))),
    'What only a person may settle. A target whose `when` command exits 0 is left alone.',
    ['A reviewer asks for a design change'],
  ),
  evidence_sources: field(
    oneOrMany(evidenceSource).transform((items): EvidenceSource[] => items.filter(({ name }) => !isNone(name))),
    'Where to look before acting, richest first. The output of a `command` goes to the worker.',
    [{ name: 'Check results', command: 'gh pr checks "$LOOP_TARGET_ID"' }, 'Review comments'],
  ),
  fail_condition_rule: field(failRuleSchema, 'When a target is stuck.', DEFAULT_FAIL_RULE),
  local_proxy_command: field(
    testCommandsSchema.transform((commands) => commands.filter(({ run }) => !isNone(run))),
    'Your tests, or "none". With a `format`, their results are compared by name. Several commands all run.',
    'npm test',
  ),
  write_mode: field(choice(WRITE_MODES), 'Whether a run may change anything.', 'worker_owned_writes'),
};

export type FieldName = keyof typeof FIELDS;
export const FIELD_NAMES = Object.keys(FIELDS) as FieldName[];

const sampleSchema = strictObject({
  taken_at: text,
  count: wholeNumber(0),
  findings_by_rule: z.array(strictObject({ rule: z.string(), count: wholeNumber(1) })).optional(),
  records: z.array(z.unknown()),
});
export type Sample = z.output<typeof sampleSchema>;

export const specSchema = strictObject({
  $schema: field(text.optional(), 'For editors.', './answers.schema.json'),
  version: field(
    z.literal([1, SPEC_VERSION], 'is not a format that this release knows. Upgrade create-loop.').default(SPEC_VERSION),
    'The format of the spec. An earlier one is migrated as it is read.',
    SPEC_VERSION,
  ),
  root: field(text.default('.'), 'The folder that commands run in, relative to the spec.', '..'),
  ...FIELDS,
  runtime: field(runtimeSchema.prefault({}), 'How the loop runs.', { worker: './fix.sh', parallel: 4 }),
  workflow: field(z.lazy(workflowSchema).optional(), 'Settings for `create-loop workflow`.', {
    schedule: '17 */6 * * *',
  }),
  templates: field(text.optional(), 'A folder of your own templates, relative to the root.', 'loops/templates'),
  assumptions: field(z.array(text).default([]), 'The defaults that were taken.', ['The queue is small.']),
  sample: field(sampleSchema.optional(), 'What a trial discovery returned.', {
    taken_at: '2026-01-02T03:04:05Z',
    count: 1,
    records: [{ number: 7 }],
  }),
});

/** Answers as people write them. Any field may be left out: what has no default becomes an open question. */
export type Answers = Partial<z.input<typeof specSchema>>;

/** A complete spec in one shape: lists are lists, durations are milliseconds, defaults are filled in. */
export type Spec = Omit<z.output<typeof specSchema>, 'local_proxy_command'> & {
  /** The commands of `local_proxy_command`. */
  tests: TestCommand[];
  /** The same as one script, for whoever needs only its text or its exit code. */
  local_proxy_command?: string;
};

/** The write mode of a run, once `choose_each_run` has been settled. */
export type RunWriteMode = 'diagnostic_only' | 'worker_owned_writes';
