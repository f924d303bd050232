import * as z from 'zod';
import type * as api from './api.ts';
import type { StepContext } from './context.ts';
import type { Description, ListSteps } from './wording.ts';

export type { FieldPath } from './api.ts';

// The built-in kinds get the whole context, and not only what plugins are promised.
export type Runnable = api.Runnable<StepContext>;
export type Compiler = api.Compiler<StepContext>;
export type StepKind<Shape extends z.core.$ZodLooseShape = z.core.$ZodLooseShape> = api.StepKind<Shape, StepContext>;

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
