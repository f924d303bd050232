import * as z from 'zod';
import { generateReportSchema } from '../../author/answers.ts';
import { specSchema } from '../../spec/schema.ts';
import { ledgerRowSchema } from '../../state/ledger/schema.ts';
import type { JsonObject } from '../../sys/text/json.ts';
import { COMMON_FIELDS } from '../../work/steps/compile.ts';
import { builtInKinds } from '../../work/steps/kinds/built-in.ts';
import { loopReportSchema } from '../schema.ts';
import {
  auditReportSchema,
  checkReportSchema,
  diffReportSchema,
  pilotReportSchema,
  runReportSchema,
  statusReportSchema,
} from './reports.ts';

const SOURCES: [name: string, title: string, schema: z.ZodType][] = [
  ['answers', 'create-loop answers, or a .loop.yaml', specSchema.partial()],
  ['ledger-row', 'One line of a create-loop ledger', ledgerRowSchema],
  ['generate-report', 'create-loop --json, and validate --json', generateReportSchema],
  ['check-report', 'create-loop check --json, and the driver with --json', checkReportSchema],
  ['audit-report', 'create-loop audit --json', auditReportSchema],
  ['run-report', 'create-loop run --json', runReportSchema],
  ['pilot-report', 'create-loop pilot --json', pilotReportSchema],
  ['diff-report', 'create-loop diff --json', diffReportSchema],
  ['status-report', 'create-loop status --json', statusReportSchema],
  ['report', 'create-loop report --json', loopReportSchema],
];

/** Restores the examples that zod drops from a transformed field. They show input, so they still apply. */
function keepExamples({ zodSchema, jsonSchema }: { zodSchema: z.core.$ZodType; jsonSchema: JsonObject }): void {
  const examples = z.globalRegistry.get(zodSchema)?.examples;
  if (examples) jsonSchema.examples = examples;
}

function toJsonSchema(schema: z.ZodType): JsonObject {
  return z.toJSONSchema(schema, { io: 'input', target: 'draft-7', override: keepExamples });
}

function stepSchema(): JsonObject {
  const builtIn = builtInKinds.map(({ fields, example }) => {
    const { $schema: _, ...body } = toJsonSchema(z.strictObject({ ...fields, ...COMMON_FIELDS }));
    return { ...body, examples: [example] };
  });
  const ofPlugin = { type: 'object', not: { anyOf: builtInKinds.map(({ name }) => ({ required: [name] })) } };
  return { anyOf: [...builtIn, ofPlugin] };
}

/** Every published JSON Schema, by name. Draft 7 is the latest that editors all support. */
export function jsonSchemas(): Map<string, JsonObject> {
  return new Map(
    SOURCES.map(([name, title, schema]) => {
      const { $schema, ...body } = toJsonSchema(schema);
      return [name, { $schema, title, ...body, ...(name === 'answers' && { definitions: { step: stepSchema() } }) }];
    }),
  );
}
