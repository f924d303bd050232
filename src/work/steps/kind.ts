import * as z from 'zod';
import type { StepResult } from '../../state/checkpoint.ts';
import type { JsonObject } from '../../sys/text/json.ts';
import type { Agent } from '../agents/agent.ts';
import type { StepContext } from './context.ts';
import type { Description, ListSteps } from './wording.ts';

/** Where something is inside a step, such as `['for_each', 'skip_if']`. */
export type FieldPath = (string | number)[];

export type Runnable = (context: StepContext) => Promise<StepResult>;

/** The methods with which a step kind compiles its fields. Each reports its own errors, with their line numbers. */
export interface Compiler {
  /** The step's `id`, if it has one. */
  id?: string;
  steps(path: FieldPath, steps: unknown[]): Runnable;
  /** Steps that run side by side, and so cannot see each other's variables. */
  branches(path: FieldPath, steps: unknown[]): Runnable[];
  /** Runs `compile` in a nested scope. `declared`, and any variable that it adds, are out of scope afterwards. */
  scoped<Compiled>(declared: string[], compile: () => Compiled): Compiled;
  /** Compiles a CEL expression. `extra` names values that the kind passes in itself. */
  expression(path: FieldPath, source: string, extra?: string[]): (context: StepContext, extra?: JsonObject) => unknown;
  condition(path: FieldPath, source: string, extra?: string[]): (context: StepContext, extra?: JsonObject) => boolean;
  /** Compiles a template. With `secrets`, it may use `{{env.NAME}}`. `encode` is applied to every other value. */
  template(
    path: FieldPath,
    source: string,
    options?: { secrets?: boolean; encode?(text: string): string },
  ): (context: StepContext) => string;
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
export interface StepKind<Shape extends z.core.$ZodLooseShape = z.core.$ZodLooseShape> {
  /** The key that marks a step of this kind. */
  name: string;
  /** The schemas of that key and of any other keys that the step may have. */
  fields: Shape;
  /** A valid step, for error messages and editors. */
  example: JsonObject;
  /** Whether it runs its steps more than once. A change to any of them then invalidates the saved results of all. */
  repeats?: boolean;
  compile(step: z.output<z.ZodObject<Shape>>, compiler: Compiler): Runnable;
}

/** Lets TypeScript work out a step's type from its fields. */
export function stepKind<Shape extends z.core.$ZodLooseShape>(kind: StepKind<Shape>): StepKind {
  return kind as unknown as StepKind;
}

/** A kind that also says, for a loop's doc, what a step does. It gets the step as written, without defaults. */
export interface BuiltInKind<Shape extends z.core.$ZodLooseShape = z.core.$ZodLooseShape> extends StepKind<Shape> {
  describe(step: z.input<z.ZodObject<Shape>>, list: ListSteps): Description;
}

export function builtInKind<Shape extends z.core.$ZodLooseShape>(kind: BuiltInKind<Shape>): BuiltInKind {
  return kind as unknown as BuiltInKind;
}

export { stepList } from '../../spec/runtime.ts';

/** YAML reads a bare `true` as a boolean, which is good CEL too. */
export const cel = z.union([z.string().trim().min(1, 'is empty.'), z.boolean().transform(String)]);

export const variableName = z
  .string()
  .regex(/^[a-z_]\w*$/i, 'must be letters, digits and _, since it names a variable.');
