import * as z from 'zod';
import { type AgentSettings, agentLabel } from '../../spec/agent.ts';
import { rungsOf } from '../../spec/runtime.ts';
import { TIMED_OUT } from '../../state/attempt-result.ts';
import { EXIT, LoopError, UsageError } from '../../sys/errors.ts';
import { withDeadline } from '../../sys/processes/timers.ts';
import { indent } from '../../sys/text/phrases.ts';
import type { Agent } from '../../work/agents/agent.ts';
import { askAgent } from '../../work/agents/ask.ts';
import { Budget } from '../../work/agents/budget.ts';
import { locateProgram, requireInstalled } from '../../work/agents/installed.ts';
import { agentNamed, isNamedBy, settingsFromFlag } from '../../work/agents/named.ts';
import { requireBudgetKept } from '../../work/agents/settings.ts';
import type { RunPlan } from '../../work/workers/plan.ts';
import type { CleanCheckout } from '../../workspace/clean-checkout.ts';

export interface Adviser {
  agent: Agent;
  settings: AgentSettings;
}

/** The agent that is named, or else the loop's reviewer, or else its last worker that is an agent. */
export function chooseAdviser({ loop, agents }: RunPlan, named: string | undefined): Adviser {
  const { runtime } = loop.spec;
  const own = [
    ...(runtime.guards ?? []).flatMap((guard) => (guard.name === 'review' ? guard.review : [])),
    ...rungsOf(runtime)
      .flatMap(({ agent }) => agent ?? [])
      .reverse(),
  ];
  const given =
    named === undefined ? own[0] : (own.find((each) => isNamedBy(named, each)) ?? settingsFromFlag(named, agents));
  if (!given)
    throw new UsageError(`${loop.spec.loop_slug} has no agent to read its refusals. Add one, such as --agent claude.`);
  const settings = locateProgram({ ...given, interactive: false }, loop.root);
  const agent = agentNamed(settings.name, agents);
  requireInstalled(agent, settings);
  requireBudgetKept(agent, settings, runtime.budget_usd);
  return { agent, settings };
}

/** Asks it, read-only, in the clean checkout of `commit`. */
export async function consult<Reply extends z.ZodType>(
  { agent, settings }: Adviser,
  { clean, commit, signal }: { clean: CleanCheckout; commit: string; signal: AbortSignal },
  prompt: string,
  replySchema: Reply,
): Promise<z.output<Reply>> {
  const { runner, current } = clean.workspace;
  const { timeout, budget_usd } = current.loop.spec.runtime;
  const { $schema: _, ...schema } = z.toJSONSchema(replySchema);
  const reply = await clean.visit(commit, signal, ({ checkout: { root: cwd, confinement } }) =>
    withDeadline(timeout, signal, (deadline) =>
      askAgent(agent, {
        runner,
        cwd,
        confinement,
        settings,
        // A refused patch may hold a secret.
        prompt: runner.secrets.mask(prompt),
        signal: deadline,
        access: 'read',
        context: {},
        replySchema: schema,
        log() {},
        spend() {},
        withAllowance: new Budget(() => budget_usd).withAllowance,
      }),
    ),
  );
  if (reply?.result.outcome === 'finished') return replySchema.parse(reply.data);
  const { halt, reason, symptom } = reply?.result ?? TIMED_OUT;
  throw new LoopError(
    `${agentLabel(settings)} could not answer\n${indent(halt?.message ?? reason ?? symptom ?? '')}`,
    halt?.exit ?? EXIT.failed,
  );
}
