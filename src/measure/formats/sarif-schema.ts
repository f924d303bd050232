import * as z from 'zod';

// The parts of SARIF 2.1.0 that the reader uses.

const message = z.object({
  text: z.string().optional(),
  id: z.string().optional(),
  arguments: z.array(z.string()).optional(),
});

const messageStrings = z.record(z.string(), z.object({ text: z.string() })).optional();

const artifactLocation = z.object({
  uri: z.string().optional(),
  uriBaseId: z.string().optional(),
  index: z.number().optional(),
});

const rule = z.object({
  id: z.string().optional(),
  defaultConfiguration: z.object({ level: z.string().optional() }).optional(),
  messageStrings,
});

const component = z.object({ rules: z.array(rule).nullish(), globalMessageStrings: messageStrings });

const physicalLocation = z.object({
  artifactLocation: artifactLocation.optional(),
  region: z.object({ startLine: z.number().optional() }).optional(),
});

const locations = z.array(z.object({ physicalLocation: physicalLocation.optional() })).nullish();

const result = z.object({
  ruleId: z.string().nullish(),
  ruleIndex: z.number().optional(),
  rule: z
    .object({
      id: z.string().optional(),
      index: z.number().optional(),
      toolComponent: z.object({ index: z.number().optional() }).optional(),
    })
    .optional(),
  kind: z.string().optional(),
  level: z.string().optional(),
  baselineState: z.string().optional(),
  message,
  locations,
  analysisTarget: artifactLocation.optional(),
  suppressions: z.array(z.object({ status: z.string().optional() })).nullish(),
});

const notifications = z
  .array(z.object({ level: z.string().optional(), message: message.optional(), locations }))
  .nullish();

const run = z.object({
  tool: z.object({ driver: component, extensions: z.array(component).optional() }),
  invocations: z
    .array(
      z.object({
        executionSuccessful: z.boolean().optional(),
        toolExecutionNotifications: notifications,
        toolConfigurationNotifications: notifications,
      }),
    )
    .nullish(),
  originalUriBaseIds: z.record(z.string(), artifactLocation).optional(),
  artifacts: z.array(z.object({ location: artifactLocation.optional() })).nullish(),
  results: z.array(result).nullish(),
});

export const logSchema = z.object({ runs: z.array(run).min(1) });

export type Run = z.output<typeof run>;
export type Result = z.output<typeof result>;
export type Rule = z.output<typeof rule>;
export type ArtifactLocation = z.output<typeof artifactLocation>;
export type Invocation = NonNullable<Run['invocations']>[number];
export type Notification = NonNullable<z.output<typeof notifications>>[number];
