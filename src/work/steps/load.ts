import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { unknownAgentMessage } from '../../spec/agent.ts';
import { locateProblems } from '../../spec/lines.ts';
import type { PlacedProblem, Problem } from '../../spec/problems.ts';
import { decodeText } from '../../spec/read.ts';
import type { Rung, Runtime } from '../../spec/runtime.ts';
import { rungPath, rungsOf } from '../../spec/runtime.ts';
import type { Answers } from '../../spec/schema.ts';
import { codeOf, messageOf } from '../../sys/errors.ts';
import type { Agent } from '../agents/agent.ts';
import { builtInAgents } from '../agents/built-in.ts';
import { compileSteps } from './compile.ts';
import type { StepKind } from './kind.ts';
import { APPROVE, approve, refusedApprove } from './kinds/approve.ts';
import { builtInKinds } from './kinds/built-in.ts';
import { loadPlugin } from './plugins.ts';
import type { Program } from './program.ts';

export interface LoadOptions {
  root: string;
  /** Loading a plugin runs its code, which generating a loop must not do. */
  loadPlugins: boolean;
  /** Prompt files as an earlier run read them, to use in place of those on disk. */
  frozen?: Record<string, string>;
}

export interface LoadedSteps {
  /** By rung. Undefined for one that is not made of steps. */
  programs: (Program | undefined)[];
  agents: Map<string, Agent>;
  /** The prompt files that were read. */
  files: Record<string, string>;
  errors: Problem[];
  warnings: Problem[];
}

function readPromptFile(root: string, name: string): string {
  try {
    return decodeText(readFileSync(resolve(root, name)), name);
  } catch (error) {
    throw codeOf(error) === 'ENOENT'
      ? new Error(`${name} does not exist. Give a Markdown file's path, relative to the root.`)
      : error;
  }
}

function approveFor({ isolation }: Partial<Runtime>, batch: Rung['batch'] = 1): StepKind {
  if (isolation === 'scratch')
    return refusedApprove(
      'cannot go with isolation: scratch, whose checkout is gone by the time that a person answers.\nUse isolation: worktree or none.',
    );
  return batch === 1
    ? approve
    : refusedApprove('holds one target, so it cannot go with batch.\nDrop batch, or use runtime.approve.');
}

/** Loads the plugins and compiles the steps, which finds every mistake that can be found before anything runs. */
export async function loadSteps(
  answers: Answers,
  runtime: Partial<Runtime>,
  { root, loadPlugins, frozen }: LoadOptions,
): Promise<LoadedSteps> {
  const { uses = [] } = runtime;
  // A plugin may have had the name `approve` before create-loop did, so that kind is added after the plugins'.
  const kinds = new Map(builtInKinds.flatMap((kind) => (kind === approve ? [] : [[kind.name, kind] as const])));
  const agents = new Map(builtInAgents);
  const errors: PlacedProblem[] = [];

  function add<Item extends { name: string }>(items: Item[], to: Map<string, Item>): void {
    for (const item of items) {
      if (to.has(item.name)) throw new Error(`adds "${item.name}", and that name is taken.`);
      to.set(item.name, item);
    }
  }

  for (const [index, name] of loadPlugins ? uses.entries() : []) {
    try {
      const plugin = await loadPlugin(name, root);
      add(plugin.steps, kinds);
      add(plugin.agents, agents);
    } catch (error) {
      errors.push({ path: ['runtime', 'uses', index], message: `${name} ${messageOf(error)}` });
    }
  }
  const isPartial = uses.length > 0 && (!loadPlugins || errors.length > 0);
  const files: Record<string, string> = {};
  const readFile = (name: string): string => (files[name] ??= frozen?.[name] ?? readPromptFile(root, name));
  const programs: LoadedSteps['programs'] = [];
  for (const [index, { agent, steps, batch }] of rungsOf(runtime).entries()) {
    const path = rungPath(runtime, index);
    if (uses.length > 0 && !isPartial && agent && !agents.has(agent.name)) {
      errors.push({ path: [...path, 'agent'], message: unknownAgentMessage(agent.name, [...agents.keys()]) });
    }
    const ownKinds = isPartial ? kinds : new Map([[APPROVE, approveFor(runtime, batch)], ...kinds]);
    programs.push(
      steps &&
        (await compileSteps(steps, {
          path: [...path, 'steps'],
          kinds: ownKinds,
          agents,
          isPartial,
          readFile,
          budgetUsd: runtime.budget_usd,
        })),
    );
  }
  return {
    programs,
    agents,
    files,
    errors: locateProblems(answers, [...errors, ...programs.flatMap((program) => program?.errors ?? [])]),
    warnings: locateProblems(
      answers,
      programs.flatMap((program) => program?.warnings ?? []),
    ),
  };
}
