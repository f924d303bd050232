import * as z from 'zod';
import { allowedCommand, dollars, workerAgentSchema } from './agent.ts';
import { guardsSchema } from './guards.ts';
import { improveSchema } from './improve.ts';
import { landSchema } from './land.ts';
import {
  choice,
  decidingCommand,
  duration,
  field,
  nameList,
  oneOrMany,
  positiveDuration,
  rate,
  strictObject,
  text,
  wholeNumber,
} from './primitives.ts';

export const MAX_LOCAL_PARALLEL = 100;

export const pathUnderRoot = text.refine(
  (path) => !/^[/~]/.test(path) && !path.split('/').includes('..') && !/^[./]+$/.test(path),
  'must be a relative path to something under the root.',
);

export const stepList = z
  .array(z.unknown())
  .min(1, 'needs at least one step.')
  .meta({ items: { $ref: '#/definitions/step' } });

export const checkSchema = strictObject({
  name: text,
  say: text.optional().describe('The rule in a sentence, for the agent. Without run, the review guard judges it.'),
  run: decidingCommand.optional(),
  paths: nameList(text, { min: 1 }).optional(),
}).refine(({ say, run }) => say ?? run, 'needs a command in run, a rule in say, or both.');

const rungSchema = strictObject({
  worker: text.optional(),
  agent: workerAgentSchema.optional(),
  steps: stepList.optional(),
  batch: z.union([wholeNumber(1), choice(['all'], 'must be a whole number, or all.')]).optional(),
  tries: wholeNumber(1).optional(),
}).refine(
  ({ worker, agent, steps }) => [worker, agent, steps].filter(Boolean).length === 1,
  'needs exactly one of worker, agent and steps.',
);

/** How a loop runs. Every key is optional, and separate from the 13 fields that say what the loop is. */
export const runtimeSchema = strictObject({
  worker: field(text.optional(), 'The command that works on one target.', 'npx eslint --fix "$LOOP_TARGET_ID"'),
  agent: field(workerAgentSchema.optional(), 'The coding agent that works on one target.', {
    name: 'claude',
    max_turns: 30,
  }),
  // Each step's content is validated by its kind, which may come from a plugin.
  steps: field(stepList.optional(), 'A worker made of steps, run for each target.', [
    { run: './reproduce.sh' },
    { run: './fix.sh' },
  ]),
  workers: field(
    z.array(rungSchema).min(1, 'needs at least one worker.').optional(),
    'Several workers, cheapest first. A target moves up when it stops progressing.',
    [{ worker: 'xargs -0 eslint --fix <"$LOOP_BATCH_IDS"', batch: 'all' }, { agent: 'claude' }],
  ),
  instructions: field(
    text.optional(),
    'How to work on one target. An agent is told this, and the doc says it, unless the loop only looks.',
    'Find why the job died, fix that, and queue it again.',
  ),
  allow: field(
    oneOrMany(allowedCommand).optional(),
    'The commands that an agent may run, with any further arguments.',
    ['npm test', 'npx eslint'],
  ),
  uses: field(oneOrMany(text).default([]), 'npm packages or local modules that add step kinds and agents.', [
    './loop-plugin.js',
  ]),
  verify: field(decidingCommand.optional(), 'A command, per target, that must pass for it to be resolved.', 'npm test'),
  improve: field(
    improveSchema.optional(),
    'For the format metrics: which way its numbers should go, how far, and what counts as a gain. Any of these may be given by name.',
    { direction: 'lower', goal: 1300, min_gain: '2%', samples: 10 },
  ),
  done_when: field(
    choice(['gone', 'verified']).default('gone'),
    'gone: discovery no longer lists the target. verified: it stays listed, and verify decides.',
    'verified',
  ),
  pending: field(
    text.optional(),
    'A command, per target. Exit 0 means that its result is not in yet, so it waits.',
    './checks-running.sh "$LOOP_TARGET_ID"',
  ),
  health: field(
    decidingCommand.optional(),
    'A command that exits 0 while what the work needs is up. While it fails, no attempt starts and no failure counts.',
    'curl -fsS --max-time 10 "$SERVICE_URL/health"',
  ),
  rate: field(rate.optional(), 'The most attempts that may start in a period, counted across runs.', '10/m'),
  safe_to_repeat: field(
    z.boolean().optional(),
    'false gives each target one attempt. If that fails or is interrupted, a person decides.',
    false,
  ),
  probe: field(
    text.optional(),
    'A dry-run command, per target, for --target.',
    './retry.sh --dry-run --db "$LOOP_STATE_DIR/queue.db" "$LOOP_TARGET_ID"',
  ),
  mutable_state: field(nameList(pathUnderRoot).default([]), 'Files and folders to copy before a probe.', ['queue.db']),
  state_file: field(text.optional(), 'The ledger. The default is .loop/<slug>/ledger.jsonl.', 'state/ledger.jsonl'),
  max_rounds: field(
    z.union([wholeNumber(1), choice(['unbounded'], 'must be a whole number, or unbounded.')]).optional(),
    'Rounds in a run. The default is 10.',
    5,
  ),
  max_attempts: field(
    wholeNumber(1).optional(),
    'Failures of one target, whatever their symptoms. The default is three times the threshold.',
    6,
  ),
  max_duration: field(positiveDuration.optional(), 'The time that a whole run may take.', '8h'),
  budget_usd: field(dollars.optional(), 'What agents may spend in a whole run, in US dollars.', 20),
  parallel: field(wholeNumber(1, MAX_LOCAL_PARALLEL).default(1), 'Attempts at once.', 4),
  timeout: field(positiveDuration.prefault('30m'), 'The time that one attempt may take.', '10m'),
  discovery_timeout: field(positiveDuration.prefault('5m'), 'The time that one discovery may take.', '90s'),
  test_timeout: field(
    positiveDuration.optional(),
    'The time that one run of the tests may take. The default is five times what they take with no change, and at least 1m.',
    '10m',
  ),
  interval: field(duration.prefault('0s'), 'The pause between rounds.', '5m'),
  backoff: field(
    duration.prefault('10s'),
    'The first wait after a round in which everything waited. It doubles, up to 15m.',
    '30s',
  ),
  refresh_after: field(duration.prefault('5m'), 'A list older than this is rebuilt before the next attempt.', '1m'),
  relapse_window: field(
    duration.prefault('48h'),
    'A resolved target that is listed again within this time has relapsed. 0s turns it off.',
    '24h',
  ),
  reopen_on: field(nameList().default([]), 'Record fields whose change gives a stuck or blocked target a new start.', [
    'headRefOid',
  ]),
  depends_on: field(
    text.optional(),
    'A record field that lists ids. A target waits while one of those is listed.',
    'blocked_by',
  ),
  approve: field(z.boolean().optional(), 'Hold each change that passes its gates until a person approves it.', true),
  notify: field(
    text.optional(),
    'A command that runs once for each cause that leaves targets stuck, blocked or waiting for approval.',
    './page.sh "$LOOP_TARGET_ID is $LOOP_STATUS: $LOOP_REASON"',
  ),
  isolation: field(
    // `withDefaultIsolation` replaces this default with one that suits the project.
    choice(['none', 'worktree', 'scratch']).default('none'),
    'worktree: each attempt works apart, and only a verified change lands. scratch: the same, and nothing lands. Left out, it is worktree for targets that are tracked files.',
    'worktree',
  ),
  copy: field(
    nameList().optional(),
    'Globs of ignored paths to copy into each new checkout, before setup. With neither, the dependency folders.',
    ['node_modules', '.venv'],
  ),
  cache: field(
    nameList(
      pathUnderRoot.refine(
        (path) => !/[*\0]|(^|\/)\.git(\/|$)/.test(path),
        'must be a path such as target, with no glob.',
      ),
    ).optional(),
    'Ignored paths that last from gate to gate and from run to run. A worker gets a copy.',
    ['target', '.mypy_cache'],
  ),
  setup: field(text.optional(), 'A command that prepares each new checkout.', 'npm ci'),
  sandbox: field(
    choice(['none', 'auto', 'required']).optional(),
    'Whether bubblewrap confines workers and gates to their checkout. The default is auto: where it can.',
    'required',
  ),
  writable: field(
    nameList(
      text.refine((path) => !/[*\0]|^~[^/]|^\$/.test(path), 'must be a path such as ~/data, with no glob or variable.'),
    ).optional(),
    'Other files and folders that sandboxed commands may write to.',
    ['~/.cache/my-tool'],
  ),
  protect: field(nameList().default([]), 'Globs of files that no attempt may change.', ['eslint.config.js', 'test/**']),
  may_edit: field(
    nameList().default([]),
    'Globs of settings, such as JSON files, dotfiles and lock files, that a change may edit. protect wins over it.',
    ['package.json', 'package-lock.json'],
  ),
  guards: field(guardsSchema.optional(), 'Built-in checks that a change must pass before it lands.', [
    'keep_code',
    'no_suppressions',
    'keep_tests',
    'no_junk',
    { max_lines: 500 },
  ]),
  land: field(landSchema.optional(), 'Where verified changes go, and how they are committed.', {
    to: 'pull_requests',
    message: 'fix(lint): {{summary}}',
    group_by: 'owner',
  }),
  repositories: field(
    text.optional(),
    'A command that prints clone URLs or paths, one a line. The loop runs in each, and its limits hold across all.',
    'cat repositories.txt',
  ),
  checks: field(z.array(checkSchema).default([]), 'Commands and rules that a change must pass before it lands.', [
    { name: 'syntax', run: 'echo "$LOOP_CHANGED_FILES" | xargs -n 1 node --check', paths: ['*.js'] },
  ]),
});

export type Check = z.output<typeof checkSchema>;
export type Runtime = z.output<typeof runtimeSchema>;

/** Whether a check is a command. Any other is only a sentence, which the `review` guard judges. */
export const hasCommand = (check: Check): check is Check & { run: string } => check.run !== undefined;

/** The keys that name a worker. A loop has at most one. */
export const WORKER_KEYS = ['worker', 'agent', 'steps', 'workers'] as const;

/** One of a loop's workers. */
export type Rung = z.output<typeof rungSchema>;

/** A loop's workers, cheapest first. One without `workers` has a single rung, which may name nobody. */
export function rungsOf({ workers, worker, agent, steps }: Partial<Runtime>): Rung[] {
  return workers ?? [{ worker, agent, steps }];
}

/** Where a rung's keys are in the spec. */
export const rungPath = ({ workers }: Partial<Runtime>, index: number): (string | number)[] =>
  workers ? ['runtime', 'workers', index] : ['runtime'];

export const hasSteps = (runtime: Partial<Runtime>): boolean => rungsOf(runtime).some(({ steps }) => steps);

/** The name under which `waive` lets a target's change give other targets more findings. */
export const RATCHET = 'ratchet';
