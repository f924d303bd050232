import { relative } from 'node:path';
import type { Loop } from '../../spec/loop.ts';
import { formatProblems } from '../../spec/problems.ts';
import { homeOf } from '../../spec/repositories.ts';
import { hasSteps } from '../../spec/runtime.ts';
import { UsageError } from '../../sys/errors.ts';
import { printable } from '../../sys/text/phrases.ts';
import type { Agent } from '../agents/agent.ts';
import { builtInAgents } from '../agents/built-in.ts';
import type { Program } from '../steps/program.ts';

/** A loop that is ready to be worked on: its plugins loaded, its steps compiled, its prompt files read. */
export interface RunPlan {
  loop: Loop;
  agents: ReadonlyMap<string, Agent>;
  /** By rung. Undefined for one that is not made of steps. */
  programs: (Program | undefined)[];
  files: Record<string, string>;
  warnings: string[];
}

export async function loadPlan(
  loop: Loop,
  { frozen, loadPlugins = true }: { frozen?: Record<string, string>; loadPlugins?: boolean } = {},
): Promise<RunPlan> {
  const { runtime } = loop.spec;
  if (!hasSteps(runtime) && runtime.uses.length === 0)
    return { loop, agents: builtInAgents, programs: [], files: {}, warnings: [] };
  const { loadSteps } = await import('../steps/load.ts');
  const { errors, warnings, ...loaded } = await loadSteps(loop.answers, runtime, {
    root: homeOf(loop),
    loadPlugins,
    frozen,
  });
  const source = relative('.', loop.specPath);
  if (errors.length > 0) throw new UsageError(printable(formatProblems(source, errors)));
  return { loop, ...loaded, warnings: warnings.map((warning) => formatProblems(source, [warning])) };
}
