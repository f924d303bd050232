import { judgesPushes } from '../../judge/gates/built-in.ts';
import type { Gate } from '../../judge/gates/gate.ts';
import { type AgentSettings, agentLabel } from '../../spec/agent.ts';
import { type LandSettings, landOf } from '../../spec/land.ts';
import { type Check, hasCommand, type Rung, rungsOf } from '../../spec/runtime.ts';
import type { Spec } from '../../spec/schema.ts';
import { formatDuration } from '../../sys/text/duration.ts';
import type { JsonObject } from '../../sys/text/json.ts';
import { code, inline, listItem, prose } from '../../sys/text/markdown.ts';
import { count, shellQuote } from '../../sys/text/phrases.ts';
import { describeSteps } from '../../work/steps/describe.ts';
import { gatesInForce } from '../interview/enforcement.ts';
import { type Excerpts, underBullet } from './excerpts.ts';

/** An amount in words, not as `$5`: GitHub renders text between two dollar signs as a formula. */
export const dollars = (amount: number | undefined): string | undefined => (amount ? `${amount} USD` : undefined);

function agentView(agent: AgentSettings, key: string, excerpts: Excerpts): JsonObject {
  const { model, prompt, args, max_turns, budget_usd } = agent;
  return {
    name: code(agentLabel(agent)),
    model: model && code(model),
    args: args?.length ? code(args.map(shellQuote).join(' ')) : undefined,
    limits: [max_turns && count(max_turns, 'turn'), dollars(budget_usd)].filter(Boolean).join(' or '),
    prompt: underBullet(excerpts.text(prompt, key, 'text')),
  };
}

function rungViews({ runtime }: Spec, excerpts: Excerpts): JsonObject[] {
  const rungs = rungsOf(runtime).filter((rung) => rung.worker ?? rung.agent ?? rung.steps);
  const keyOf = (name: keyof Rung): string => `runtime.${runtime.workers ? 'workers' : name}`;
  return rungs.map(({ worker, agent, steps, batch, tries = 1 }, index) => ({
    title: rungs.length > 1 ? `Worker ${index + 1}` : 'The worker',
    worker: underBullet(excerpts.text(worker, keyOf('worker'))),
    agent: agent && agentView(agent, keyOf('agent'), excerpts),
    steps: steps && underBullet(excerpts.steps(describeSteps(steps), keyOf('steps'))),
    batch: batch && (batch === 'all' ? 'all its targets' : `up to ${count(batch, 'target')}`),
    tries: index < rungs.length - 1 && count(tries, 'attempt'),
  }));
}

function gateItems(gates: Gate[], spec: Spec, excerpts: Excerpts): string[] {
  return gates.map((gate) => {
    const check = spec.runtime.checks.find(({ name }) => name === gate.id);
    const ending = check?.run ? `\nIt runs:${excerpts.text(check.run, 'runtime.checks')}` : ` (${code(gate.id)})`;
    return listItem('-', gate.describe() + ending);
  });
}

function ruleItem({ name, say = '', paths }: Check): string {
  return listItem('-', `${inline(name)}${paths ? `, for ${paths.map(code).join(', ')}` : ''}: ${inline(say)}`);
}

const GROUPS: Record<LandSettings['group_by'], string | undefined> = {
  all: undefined,
  owner: 'owner in CODEOWNERS',
  folder: 'folder',
  target: 'target',
};

function landView(spec: Spec): JsonObject {
  const { to, branch, group_by, max_files, max_open, per_hour } = landOf(spec);
  const destinations: Record<typeof to, string> = {
    current: 'as a commit on the current branch. Nothing is pushed',
    branch: `as a commit on the branch ${code(branch)}. Nothing is pushed`,
    pull_requests: `on a branch under ${code(`${branch}/`)}, which is pushed as a pull request`,
  };
  return {
    to: { [to]: true },
    destination: destinations[to],
    branch: code(branch),
    group: GROUPS[group_by],
    maxFiles: count(max_files, 'file'),
    maxOpen: max_open,
    perHour: per_hour,
  };
}

/** The doc's data about the workers, their isolation and what a change must pass. */
export function workView(spec: Spec, excerpts: Excerpts): JsonObject {
  const { instructions, allow, isolation, copy, setup, pending, notify, approve, protect, checks } = spec.runtime;
  const { health, rate, safe_to_repeat } = spec.runtime;
  const rungs = rungViews(spec, excerpts);
  const lands = isolation === 'worktree';
  return {
    rungs,
    hasRungs: rungs.length > 1,
    instructions: instructions && prose(instructions),
    mayUseAgent: !rungs.length || rungs.some(({ worker }) => !worker),
    allow: allow?.map(code).join(', '),
    isIsolated: isolation !== 'none',
    canTakeOver: isolation !== 'scratch',
    copy: copy?.map(code).join(', '),
    setup: underBullet(excerpts.text(setup, 'runtime.setup')),
    pending: underBullet(excerpts.text(pending, 'runtime.pending')),
    notify: underBullet(excerpts.text(notify, 'runtime.notify')),
    health: underBullet(excerpts.text(health, 'runtime.health')),
    rate: rate && `${count(rate.count, 'attempt')} in any ${formatDuration(rate.periodMs)}`,
    isOneAttempt: safe_to_repeat === false,
    lands,
    land: landView(spec),
    approve,
    gates: gateItems(gatesInForce(spec), spec, excerpts),
    pushGates: isolation === 'scratch' && gateItems(gatesInForce(spec).filter(judgesPushes), spec, excerpts),
    protect: protect.map(code).join(', '),
    // The rules that no gate of their own describes.
    rules: checks.filter((check) => check.say && !(lands && hasCommand(check))).map(ruleItem),
    hasCheckCommands: checks.some(hasCommand),
  };
}
