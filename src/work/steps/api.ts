// What a plugin's step kind may rely on.
import type * as z from 'zod';
import type { StepResult } from '../../state/checkpoint.ts';
import type { Variables } from '../../sys/processes/environment.ts';
import type { JsonObject } from '../../sys/text/json.ts';
import type { Agent } from '../agents/agent.ts';

export interface StepContext {
  /** Aborts when the step is to end. */
  signal: AbortSignal;
  /** The result of the step before. */
  last: StepResult;
  stage: { attempt: { cwd: string; target: { id: string; record: unknown }; log(output: string): void } };
  /** The values that conditions and templates can use. */
  names(): JsonObject;
  /** The `LOOP_` variables, for a plugin that starts a program itself. */
  env(): Variables;
  /** Runs a command in the attempt's folder, with its output in the attempt's log. */
  shell(command: string, options?: { parse?: 'text' | 'json' | 'lines' }): Promise<StepResult>;
  /** Runs `task` once, however often the attempt is resumed. `part` names it within the step. */
  once(part: string, task: () => Promise<StepResult>): Promise<StepResult>;
}

/** Where something is inside a step, such as `['for_each', 'skip_if']`. */
export type FieldPath = (string | number)[];

export type Runnable<Context = StepContext> = (context: Context) => Promise<StepResult>;

/** The methods with which a step kind compiles its fields. Each reports its own errors, with their line numbers. */
export interface Compiler<Context = StepContext> {
  /** The step's `id`, if it has one. */
  id?: string;
  steps(path: FieldPath, steps: unknown[]): Runnable<Context>;
  /** Steps that run side by side, and so cannot see each other's variables. */
  branches(path: FieldPath, steps: unknown[]): Runnable<Context>[];
  /** Runs `compile` in a nested scope. `declared`, and any variable that it adds, are out of scope afterwards. */
  scoped<Compiled>(declared: string[], compile: () => Compiled): Compiled;
  /** Compiles a CEL expression. `extra` names values that the kind passes in itself. */
  expression(path: FieldPath, source: string, extra?: string[]): (context: Context, extra?: JsonObject) => unknown;
  condition(path: FieldPath, source: string, extra?: string[]): (context: Context, extra?: JsonObject) => boolean;
  /** Compiles a template. With `secrets`, it may use `{{env.NAME}}`. `encode` is applied to every other value. */
  template(
    path: FieldPath,
    source: string,
    options?: { secrets?: boolean; encode?(text: string): string },
  ): (context: Context) => string;
  /** Warns of likely mistakes in a shell command, such as a variable that is not in scope. */
  command(path: FieldPath, command: string): void;
  /** Adds an asynchronous validation, such as loading a module. What it throws becomes the field's error. */
  later(path: FieldPath, validate: () => Promise<unknown>): void;
  /** Reads a file under the root. The run freezes its content along with the spec. */
  file(path: FieldPath, name: string): string | undefined;
  agent(path: FieldPath, name: string | undefined, program?: string): Agent | undefined;
  /** The run's `budget_usd`. */
  budgetUsd?: number;
  /** The agent of each step so far that has an id and a conversation. */
  conversations: Map<string, string>;
  error(path: FieldPath, message: string): void;
  warn(path: FieldPath, message: string): void;
}

/** One kind of step. The built-in kinds and those of plugins are all of this shape. */
export interface StepKind<Shape extends z.core.$ZodLooseShape = z.core.$ZodLooseShape, Context = StepContext> {
  /** The key that marks a step of this kind. */
  name: string;
  /** The schemas of that key and of any other keys that the step may have. */
  fields: Shape;
  /** A valid step, for error messages and editors. */
  example: JsonObject;
  /** Whether it runs its steps more than once. A change to any of them then invalidates the saved results of all. */
  repeats?: boolean;
  compile(step: z.output<z.ZodObject<Shape>>, compiler: Compiler<Context>): Runnable<Context>;
}

/** Lets TypeScript work out a step's type from its fields. */
export function stepKind<Shape extends z.core.$ZodLooseShape>(kind: StepKind<Shape>): StepKind {
  return kind as unknown as StepKind;
}
