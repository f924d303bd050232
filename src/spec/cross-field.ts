import { posix } from 'node:path';
import { BUILT_IN_AGENTS, budgetProblem, unknownAgentMessage } from './agent.ts';
import { completed } from './early-stop.ts';
import { formatErrors } from './format-rules.ts';
import type { Problem } from './problems.ts';
import { fieldName } from './problems.ts';
import { hasCommand, type Runtime, rungPath, rungsOf, WORKER_KEYS } from './runtime.ts';
import type { Spec } from './schema.ts';

/** The fields that passed their own schema. Rules across fields see only these, so every mistake is reported once. */
export type ValidFields = Partial<Omit<Spec, 'runtime'>> & { runtime: Partial<Runtime> };

/** Whether `command` names `path` other than as `$LOOP_STATE_DIR/path`. */
function namesLivePath(command: string, path: string): boolean {
  const name = posix
    .normalize(path)
    .replace(/\/$/, '')
    .replace(/[^\w/]/g, '\\$&');
  const copies = /\$\{?LOOP_STATE_DIR(?::?\?[^}]*)?\}?["']*\/["']*[^\s;|&<>()]*/g;
  const outsideCopies = command.replaceAll(/["']/g, '').replace(copies, '');
  // After `cd "$LOOP_STATE_DIR"`, a relative path is the copy.
  const [beforeEntering = ''] = outsideCopies.split(/\bcd\s+\$\{?LOOP_STATE_DIR\}?\s*&&/);
  return new RegExp(`(?<![\\w.-])${name}(?![\\w.-])`).test(beforeEntering);
}

function* agentErrors(runtime: Partial<Runtime>): Generator<Problem> {
  const workers = rungsOf(runtime).map(({ agent }, index) => ({
    agent,
    field: fieldName([...rungPath(runtime, index), 'agent']),
    mayBePlugin: Boolean(runtime.uses?.length),
  }));
  const reviewers = (runtime.guards ?? []).map((guard, index) => ({
    agent: guard.name === 'review' ? guard.review : undefined,
    field: `runtime.guards[${index}].review`,
    mayBePlugin: false,
  }));
  for (const { agent, field, mayBePlugin } of [...workers, ...reviewers]) {
    if (!agent) continue;
    const isKnown = mayBePlugin || BUILT_IN_AGENTS.includes(agent.name);
    const message = isKnown
      ? budgetProblem(agent, runtime.budget_usd)
      : unknownAgentMessage(agent.name, BUILT_IN_AGENTS);
    if (message) yield { field, message };
  }
}

/** No such host, no connection, an HTTP error, a time-out, no TLS, no reply, and a broken connection. */
const CURL_FAILURES = [6, 7, 22, 28, 35, 52, 56];

function* repeatErrors({ runtime, target_discovery_command = [] }: ValidFields): Generator<Problem> {
  if (runtime.safe_to_repeat !== false) return;
  const field = 'runtime.safe_to_repeat';
  const lands = runtime.isolation
    ? runtime.isolation === 'worktree'
    : target_discovery_command.some(({ format }) => format);
  if (lands) {
    yield {
      field,
      message:
        'is false, but with isolation: worktree a change that no longer applies is made again.\nPut "isolation: none" or "isolation: scratch" under runtime.',
    };
  }
  if (rungsOf(runtime).length > 1) {
    yield {
      field,
      message: 'is false, so no target would reach the second of runtime.workers.\nKeep one worker.',
    };
  }
}

function* repositoryErrors({ runtime, write_mode }: ValidFields): Generator<Problem> {
  const { repositories, land, state_file } = runtime;
  if (land?.per_hour && land.to !== 'pull_requests') {
    yield {
      field: 'runtime.land.per_hour',
      message: 'paces new pull requests, so it needs "to: pull_requests".\nTo pace attempts, use runtime.rate.',
    };
  }
  if (repositories === undefined) return;
  if (write_mode !== 'diagnostic_only' && (land?.to ?? 'current') === 'current') {
    yield {
      field: 'runtime.repositories',
      message: 'needs runtime.land.to.\nPut "land: {to: pull_requests}" under runtime, or "to: branch" for paths.',
    };
  }
  if (state_file && /^(\/|\.\.\/)/.test(posix.normalize(state_file))) {
    yield {
      field: 'runtime.state_file',
      message: 'would be one ledger for all of runtime.repositories.\nGive a path inside each repository, or drop it.',
    };
  }
}

export function* crossFieldErrors({
  runtime,
  write_mode,
  target_discovery_command,
  target_identity_key,
}: ValidFields): Generator<Problem> {
  const workerKeys = WORKER_KEYS.filter((key) => runtime[key] !== undefined);
  if (workerKeys.length > 1) {
    yield {
      field: `runtime.${workerKeys[1]}`,
      message: `cannot stand beside runtime.${workerKeys[0]}.\nKeep the one that should do the work.`,
    };
  }
  const checkNames = runtime.checks?.map(({ name }) => name) ?? [];
  for (const [index, name] of checkNames.entries()) {
    if (checkNames.indexOf(name) === index) continue;
    yield {
      field: `runtime.checks[${index}].name`,
      message: `repeats "${name}".\nA waiver names a check, so each needs a name of its own.`,
    };
  }
  yield* agentErrors(runtime);
  yield* repositoryErrors({ runtime, write_mode });
  yield* repeatErrors({ runtime, target_discovery_command });
  if (runtime.done_when === 'verified' && !runtime.verify) {
    yield {
      field: 'runtime.done_when',
      message: '"verified" needs runtime.verify.\nAdd one, such as "verify": "./is-migrated.sh \\"$LOOP_TARGET_ID\\"".',
    };
  }
  if (runtime.land && runtime.isolation && runtime.isolation !== 'worktree') {
    yield {
      field: 'runtime.land',
      message:
        'needs a change to land, and only isolation: worktree makes one.\nPut "isolation: worktree" under runtime.',
    };
  }
  if (runtime.approve && runtime.isolation && runtime.isolation !== 'worktree') {
    yield {
      field: 'runtime.approve',
      message: 'holds a change back, and only isolation: worktree can.\nPut "isolation: worktree" under runtime.',
    };
  }
  for (const path of runtime.mutable_state ?? []) {
    if (runtime.probe && namesLivePath(runtime.probe, path)) {
      yield {
        field: 'runtime.probe',
        message: `names the live ${path}, which a dry run must not touch.\nWrite it as "$LOOP_STATE_DIR/${path}", which is a copy.`,
      };
    }
  }
  for (const { run, ok_exit_codes } of target_discovery_command ?? []) {
    const code = /\bcurl\s/.test(run) && ok_exit_codes.find((each) => CURL_FAILURES.includes(each));
    if (!code) continue;
    yield {
      field: 'target_discovery_command',
      message: `allows exit ${code}, with which curl says that it got no answer. An outage would pass for an empty list.\nDrop ${code} from ok_exit_codes.`,
    };
  }
  yield* formatErrors(target_discovery_command, target_identity_key);
  if (target_identity_key?.join() === 'line' && target_discovery_command?.some(({ select }) => select)) {
    yield {
      field: 'target_discovery_command',
      message: 'has a select, but the key "line" reads plain lines.\nDrop select, or name a JSON key such as "id".',
    };
  }
}

/** A search whose lines, with their numbers, are the command's output as they are. */
const PRINTS_LINE_NUMBERS =
  /\b(?:[ef]?grep|rg)\s(?:[^|]*\s)?(?:-[a-zA-Z]*n[a-zA-Z]*|--line-number|--vimgrep)(?=\s|$)(?!.*\|\s*(?:cut|awk|sed|jq)\b)/;

export function* warnings({
  target_discovery_command = [],
  target_identity_key = [],
  runtime,
}: ValidFields): Generator<Problem> {
  for (const key of runtime.isolation === 'none' ? (['guards', 'checks'] as const) : []) {
    if (!runtime[key]?.length) continue;
    yield {
      field: `runtime.${key}`,
      message: 'cannot hold a change back with isolation: none. Only check --changes runs them.',
    };
  }
  for (const [index, check] of (runtime.checks ?? []).entries()) {
    if (hasCommand(check) || runtime.guards?.some(({ name }) => name === 'review')) continue;
    yield {
      field: `runtime.checks[${index}]`,
      message:
        'has no run, and there is no review guard, so nothing enforces it. Give it a run, or add {review: claude} to runtime.guards.',
    };
  }
  for (const key of (runtime.isolation ?? 'none') === 'none' ? (['copy', 'setup'] as const) : []) {
    if (runtime[key])
      yield {
        field: `runtime.${key}`,
        message: 'prepares a checkout, so it takes effect only with isolation: worktree or scratch.',
      };
  }
  for (const [index, { worker, batch = 1, tries }] of (runtime.workers ?? []).entries()) {
    const field = `runtime.workers[${index}]`;
    if (batch !== 1 && worker?.includes('LOOP_TARGET_ID') && !worker.includes('LOOP_BATCH_')) {
      yield {
        field,
        message:
          'has a batch, which gets no LOOP_TARGET_ID. Read the ids from LOOP_BATCH_IDS, as in: xargs -0 ./fix.sh <"$LOOP_BATCH_IDS"',
      };
    }
    if (tries !== undefined && index + 1 === runtime.workers?.length) {
      yield {
        field,
        message: 'is the last rung, so its tries has no effect. fail_condition_rule says when a target is stuck.',
      };
    }
  }
  for (const command of target_discovery_command.filter((each) => completed(each) !== each.run)) {
    yield {
      field: 'target_discovery_command',
      message: `stops early, so a target past its limit would look fixed. A new loop gets this in its place, and an old one needs it: ${completed(command)}`,
    };
  }
  if (
    target_identity_key.join() === 'line' &&
    target_discovery_command.some(({ run }) => PRINTS_LINE_NUMBERS.test(run))
  ) {
    yield {
      field: 'target_identity_key',
      message:
        'makes an id of each file:line: line. A line number shifts when the file is edited, and the target then gets a new id. List the files instead, as grep -l does.',
    };
  }
  if (target_identity_key.length > 1 && target_identity_key.includes('line')) {
    yield {
      field: 'target_identity_key',
      message: 'includes "line". A line number shifts when the file is edited, and the target would then look fixed.',
    };
  }
}
