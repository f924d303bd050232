import { unknownAgentMessage } from '../../spec/agent.ts';
import { messageOf } from '../../sys/errors.ts';
import { toJson } from '../../sys/text/json.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import { commandWarnings } from './command-warnings.ts';
import { constantValue, evaluator, validateExpression } from './expressions.ts';
import type { Compiler, FieldPath } from './kind.ts';
import type { CompileOptions, Program } from './program.ts';
import { StepFailure } from './result.ts';
import { compileTemplate } from './templates.ts';

type FieldTools = Omit<Compiler, 'id' | 'steps' | 'branches' | 'scoped' | 'conversations'>;

export interface StepLocation {
  /** The step's path in the spec. */
  path: FieldPath;
  variables(): string[];
  /** Called with text from outside the spec that the step depends on, such as a prompt file. */
  onRead(text: string): void;
}

/** The methods of a `Compiler` that validate and compile one field. */
export function fieldTools(program: Program, compileOptions: CompileOptions, place: StepLocation): FieldTools {
  const error: Compiler['error'] = (path, message) =>
    void program.errors.push({ path: [...place.path, ...path], message });
  const warn: Compiler['warn'] = (path, message) =>
    void program.warnings.push({ path: [...place.path, ...path], message });

  const noteReads = (source: string): void => {
    program.readsValues ||= /\blast\b(?!\.ok\b)/.test(source);
  };

  function compileExpression(
    path: FieldPath,
    source: string,
    extra: string[],
    wanted?: string,
  ): ReturnType<Compiler['expression']> {
    noteReads(source);
    const { problem, type } = validateExpression(source, place.variables(), extra);
    if (problem) error(path, problem);
    else if (wanted && type !== wanted && type !== 'dyn') error(path, `must be true or false, and is a ${type}.`);
    const evaluate = evaluator(problem ? 'null' : source);
    return (context, values) => evaluate({ ...context.names(), ...values });
  }

  return {
    error,
    warn,
    expression: (path, source, extra = []) => compileExpression(path, source, extra),
    condition(path, source, extra = []) {
      const evaluate = compileExpression(path, source, extra, 'bool');
      const constant = constantValue(source);
      if (typeof constant === 'boolean') warn(path, `is always ${constant}.`);
      return (context, values) => {
        const value = evaluate(context, values);
        if (typeof value === 'boolean') return value;
        throw new StepFailure(
          oneLine(`not true or false: ${source}`, 200),
          `${source} is ${oneLine(toJson(value), 200)}.`,
        );
      };
    },
    template(path, source, options) {
      noteReads(source);
      const { problems, environment, render } = compileTemplate(source, { ...options, variables: place.variables() });
      for (const problem of problems) error(path, problem);
      for (const name of environment) program.secrets.add(name);
      return (context) => render(context.names());
    },
    command(path, command) {
      for (const warning of commandWarnings(command, place.variables())) warn(path, warning);
    },
    later(path, validate) {
      program.pendingValidations.push(validate().catch((cause: unknown) => error(path, messageOf(cause))));
    },
    file(path, name) {
      try {
        const text = compileOptions.readFile(name);
        place.onRead(text);
        return text;
      } catch (cause) {
        error(path, messageOf(cause));
        return undefined;
      }
    },
    budgetUsd: compileOptions.budgetUsd,
    agent(path, name, agentProgram) {
      const agent = compileOptions.agents.get(name ?? '');
      if (agent) program.agents.push({ agent, program: agentProgram });
      else if (name === undefined) error(path, 'names no agent.\nAdd one, such as name: claude.');
      else if (!compileOptions.isPartial) error(path, unknownAgentMessage(name, [...compileOptions.agents.keys()]));
      return agent;
    },
  };
}
