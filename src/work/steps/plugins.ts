import { pathToFileURL } from 'node:url';
import { resolve as resolveModule } from 'import-meta-resolve';
import {
  array,
  boolean,
  enum as enumOf,
  int,
  literal,
  number,
  record,
  strictObject,
  string,
  union,
  unknown,
} from 'zod';
import { duration } from '../../spec/primitives.ts';
import { LoopError, messageOf } from '../../sys/errors.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import type { Agent } from '../agents/agent.ts';
import { type StepKind, stepKind } from './api.ts';
import { cel, type StepKind as LoadedKind, stepList } from './kind.ts';
import { EndAttempt, failure, Replanned, StepFailure, success } from './result.ts';

/** The helpers that a plugin is given, so that it needs no dependency of its own. */
const TOOLS = {
  z: { array, boolean, enum: enumOf, int, literal, number, record, strictObject, string, union, unknown },
  fields: { cel, duration, stepList },
  stepKind,
  success,
  failure,
};

export type PluginTools = typeof TOOLS;

export interface Extensions {
  steps?: StepKind[];
  agents?: Agent[];
}

/** The default export of a module that `uses` names. */
export type Plugin = Extensions | ((tools: PluginTools) => Extensions | Promise<Extensions>);

function missingKeys(what: string, item: object, members: string[]): string[] {
  const missing = members.filter((member) => !(member in item));
  return missing.length > 0 ? [`has ${what} without ${missing.join(', ')}.`] : [];
}

/** An error that a plugin's step throws fails that step, as a command's would, and not the whole run. */
function withErrorsAsFailures(kind: LoadedKind): LoadedKind {
  return {
    ...kind,
    compile(step, compiler) {
      const run = kind.compile(step, compiler);
      return async (context) => {
        try {
          return await run(context);
        } catch (error) {
          const isOurs = [EndAttempt, Replanned, StepFailure, LoopError].some((own) => error instanceof own);
          if (isOurs || context.signal.aborted) throw error;
          context.stage.attempt.log(`${error instanceof Error ? error.stack : error}\n`);
          return failure(oneLine(messageOf(error), 200));
        }
      };
    },
  };
}

/** Loads an npm package or a local module, as an import in `root` would. Throws what is wrong with it. */
export async function loadPlugin(name: string, root: string): Promise<{ steps: LoadedKind[]; agents: Agent[] }> {
  let extensions: Extensions | undefined;
  try {
    const url = resolveModule(name, pathToFileURL(`${root}/`).href);
    const { default: plugin }: { default?: Plugin } = await import(url);
    extensions = typeof plugin === 'function' ? await plugin(TOOLS) : plugin;
  } catch (error) {
    throw new Error(
      `cannot be loaded: ${messageOf(error)}\nInstall the package in the project, or start a file's path with ./`,
    );
  }
  const { steps = [], agents = [] } = extensions ?? {};
  const [problem] = [
    ...(steps.length + agents.length === 0 ? ['adds nothing. Its default export must give { steps, agents }.'] : []),
    ...steps.flatMap((kind) => missingKeys('a step kind', kind, ['name', 'fields', 'example', 'compile'])),
    ...agents.flatMap((agent) => missingKeys('an agent', agent, ['name', 'help', 'supports', 'invoke', 'reader'])),
  ];
  if (problem) throw new Error(problem);
  return { steps: (steps as unknown as LoadedKind[]).map(withErrorsAsFailures), agents };
}
