import type { AgentSettings } from '../spec/agent.ts';
import type { Runtime } from '../spec/runtime.ts';
import type { JsonObject } from '../text/json.ts';
import { code, fence, inline, listItem } from '../text/markdown.ts';
import { count, shellQuote } from '../text/phrases.ts';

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

/** The doc's data about the worker, its isolation and the checks that a change must pass. */
export function workView({ worker, agent, budget_usd, isolation, copy, setup, protect, checks }: Runtime): JsonObject {
  return {
    worker: worker && fence(worker, 'sh'),
    agent: agent && agentView(agent),
    budget: dollars(budget_usd),
    isIsolated: isolation !== 'none',
    lands: isolation === 'worktree',
    copy: copy?.map(code).join(', '),
    setup: setup && fence(setup, 'sh'),
    protect: protect.map(code).join(', '),
    checks: checks.map(({ name, run, paths }) => {
      const scope = paths ? `, for ${paths.map(code).join(', ')}` : '';
      return listItem('-', `${inline(name)}${scope}:\n\n${fence(run, 'sh')}`);
    }),
  };
}
