import { realpathSync } from 'node:fs';
import * as z from 'zod';
import { type AnswersReport, checkAnswers, emptyReport, reportResolution } from '../author/answers.ts';
import { writeLoopFiles } from '../author/artifacts/loop-files.ts';
import { nameOf, prepareAll, refuseHandEdits } from '../author/artifacts/render.ts';
import { draftLoop } from '../author/draft.ts';
import { creditPreset, overlay } from '../author/presets/overlay.ts';
import { listPresets, loadPreset } from '../author/presets/presets.ts';
import { jsonSchemas } from '../report/schemas/json-schemas.ts';
import { findLoopsFolder } from '../spec/locate.ts';
import { loadLoop } from '../spec/loop.ts';
import { text } from '../spec/primitives.ts';
import { resolveAnswers } from '../spec/resolve.ts';
import { runtimeSchema } from '../spec/runtime.ts';
import { FIELD_NAMES } from '../spec/schema.ts';
import { type JsonObject, toJson, valueAt } from '../sys/text/json.ts';
import { loopInput, type Tool, tool } from './tool.ts';

const answersSchema = jsonSchemas().get('answers');
const RUNTIME_KEYS = Object.keys(runtimeSchema.shape);

/** An example says as much as a field's whole schema, in far fewer tokens. */
function outlineOf(name: string): JsonObject {
  const { type, enum: values, description, examples } = valueAt(answersSchema, `properties.${name}`) as JsonObject;
  return { ...(type === 'string' && { type, enum: values }), description, examples };
}

/** The fields are shown to the client and not enforced on it, so that every mistake comes back in one report. */
const describedAnswers = z.looseObject({}).meta({
  description: 'Only what you found or were told. A field that is left out comes back as an open question.',
  properties: {
    ...Object.fromEntries(FIELD_NAMES.map((name) => [name, outlineOf(name)])),
    runtime: { type: 'object', description: 'How the loop runs. The runtime_schema tool describes its keys.' },
  },
});

const presetInput = text.optional().describe('A preset to lay the answers over.');

interface Drafting {
  answers: JsonObject;
  preset?: string;
  replace?: boolean;
}

async function draft({ answers, preset: name, replace }: Drafting, { dryRun = false } = {}): Promise<AnswersReport> {
  const preset = name === undefined ? undefined : loadPreset(name);
  const given = preset ? overlay(preset.answers, answers) : answers;
  const checked = await checkAnswers(given, { root: realpathSync('.'), loadPlugins: false });
  const resolution = preset ? creditPreset(checked, preset, answers) : checked;
  const report = { ...emptyReport(), warnings: resolution.warnings.map((warning) => ({ ...warning })) };
  reportResolution(report, resolution);
  if (!resolution.spec) return report;

  const { conflicts, paths } = draftLoop(resolution.answers, { out: findLoopsFolder(), force: replace, dryRun });
  const fix = 'Choose another slug, or ask the person whether to replace it.';
  const errors = conflicts.map((conflict) => ({ field: 'loop_slug', message: `${conflict} ${fix}` }));
  return errors.length > 0 ? { ...report, errors } : { ...report, ok: true, files: paths };
}

export const authoringTools: Tool[] = [
  tool({
    name: 'presets',
    description: 'List the ready-made loops, and whether each fits this project.',
    effect: 'reads',
    input: {},
    call: () => ({ presets: listPresets(realpathSync('.')) }),
  }),
  tool({
    name: 'runtime_schema',
    description: "Give the JSON Schema of one key under a spec's runtime.",
    effect: 'reads',
    input: { key: z.enum(RUNTIME_KEYS) },
    call: ({ key }) => ({ schema: toJson(valueAt(answersSchema, `properties.runtime.properties.${key}`)) }),
  }),
  tool({
    name: 'preview',
    description:
      'Check the answers for a loop, and give its summary, errors and open questions. It runs and writes nothing. Put open questions to the person: never invent success criteria or a write mode.',
    effect: 'reads',
    input: { answers: describedAnswers, preset: presetInput },
    call: (given) => draft(given, { dryRun: true }),
  }),
  tool({
    name: 'draft',
    description:
      "Write a loop's spec, doc and driver, once the person has agreed to the summary from preview. It runs nothing, and writes nothing unless ok is true.",
    effect: 'acts',
    input: {
      answers: z.looseObject({}).describe('As for preview.'),
      preset: presetInput,
      replace: z.boolean().optional().describe('Replace a loop of the same slug. Only if the person agreed to that.'),
    },
    call: (given) => draft(given),
  }),
  tool({
    name: 'render',
    description:
      "Validate a loop's edited spec, and make its doc and driver again. A file that was edited by hand is kept.",
    effect: 'acts',
    input: { loop: loopInput },
    async call({ loop: name }) {
      const loop = loadLoop(name);
      const prepared = await prepareAll(loop);
      refuseHandEdits(prepared, 'create-loop render');
      writeLoopFiles(prepared, { force: true });
      return { files: prepared.files.map(nameOf), warnings: resolveAnswers(loop.answers).warnings };
    },
  }),
];
