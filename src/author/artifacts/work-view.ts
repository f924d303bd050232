import type { AgentSettings } from '../../spec/agent.ts';
import { type LandSettings, landOf } from '../../spec/land.ts';
import { type Check, hasCommand, type Rung, type Runtime, rungsOf } from '../../spec/runtime.ts';
import type { Spec } from '../../spec/schema.ts';
import type { JsonObject } from '../../sys/text/json.ts';
import { code, fence, inline, listItem } from '../../sys/text/markdown.ts';
import { count, shellQuote } from '../../sys/text/phrases.ts';
import { describeGuard } from './describe-guards.ts';
import { stepList } from './describe-steps.ts';

/** An amount in words, not as `$5`: GitHub renders text between two dollar signs as a formula. */
const dollars = (amount: number | undefined): string | undefined => (amount ? `${amount} USD` : undefined);

function agentView({ name, model, prompt, args, max_turns, budget_usd }: AgentSettings): JsonObject {
  return {
    name: code(name),
    model: model && code(model),
    args: args?.length ? code(args.map(shellQuote).join(' ')) : undefined,
    limits: [max_turns && count(max_turns, 'turn'), dollars(budget_usd)].filter(Boolean).join(' or '),
    prompt: prompt && fence(prompt, 'text'),
  };
}

function rungView({ worker, agent, steps, batch, tries = 1 }: Rung, index: number, all: Rung[]): JsonObject {
  return {
    title: all.length > 1 ? `Worker ${index + 1}` : 'The worker',
    worker: worker && fence(worker, 'sh'),
    agent: agent && agentView(agent),
    steps: steps && stepList(steps),
    batch: batch && (batch === 'all' ? 'all its targets' : `up to ${count(batch, 'target')}`),
    tries: index < all.length - 1 && count(tries, 'attempt'),
  };
}

function checkItem({ name, say, run, paths }: Check): string {
  const scope = paths ? `, for ${paths.map(code).join(', ')}` : '';
  const title = `${inline(name)}${scope}:${say ? ` ${inline(say)}` : ''}`;
  return listItem('-', run ? `${title}\n\n${fence(run, 'sh')}` : title);
}

const GROUPS: Record<LandSettings['group_by'], string | undefined> = {
  all: undefined,
  owner: 'owner in CODEOWNERS',
  folder: 'folder',
  target: 'target',
};

/** The doc's data about where changes go. */
export function landView(spec: Spec): JsonObject {
  const { to, branch, hooks, group_by, max_files, max_open } = landOf(spec);
  return {
    to: { [to]: true },
    branch: code(to === 'pull_requests' ? `${branch}/` : branch),
    hooks,
    group: GROUPS[group_by],
    maxFiles: count(max_files, 'file'),
    maxOpen: max_open,
  };
}

/** The doc's data about the workers, their isolation and what a change must pass. */
export function workView(runtime: Runtime): JsonObject {
  const { worker, agent, steps, budget_usd, isolation, copy, setup, protect, guards = [], checks } = runtime;
  const rungs = rungsOf(runtime).filter((rung) => rung.worker ?? rung.agent ?? rung.steps);
  return {
    rungs: rungs.map(rungView),
    hasRungs: rungs.length > 1,
    hasBatches: rungs.some(({ batch }) => batch),
    hasAgent: rungs.some((rung) => rung.agent),
    // A user's own template may name a loop's single worker.
    worker: worker && fence(worker, 'sh'),
    agent: agent && agentView(agent),
    steps: steps && stepList(steps),
    allow: runtime.allow?.map(code).join(', '),
    budget: dollars(budget_usd),
    isIsolated: isolation !== 'none',
    lands: isolation === 'worktree',
    copy: copy?.map(code).join(', '),
    setup: setup && fence(setup, 'sh'),
    protect: protect.map(code).join(', '),
    guards: guards.map((guard) => `- ${describeGuard(guard)} (${code(guard.name)})`),
    hasOnlyTargets: guards.some((guard) => guard.name === 'only' && guard.only === 'targets'),
    hasReview: guards.some(({ name }) => name === 'review'),
    checks: checks.map(checkItem),
    rules: checks.filter(({ say }) => say).map((check) => checkItem({ ...check, run: undefined })),
    hasCheckCommands: checks.some(hasCommand),
    hasRulesToReview: !checks.every(hasCommand),
  };
}
