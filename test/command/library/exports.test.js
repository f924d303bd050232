import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as library from '../../../dist/index.js';
import { readExports } from '../../support/declarations.js';
import { createProject, REPOSITORY } from '../../support/project.js';

const words = (text) => text.trim().split(/\s+/);

// What release 0.1 exported. Nothing may be removed from these lists.
const RELEASED_VALUES = words(`
  buildReport checkChanges conflictsIn discover docView driverView EXIT findStore
  htmlReport jsonSchemas listPresets loadLoop loadPreset LoopError markdownReport overlay
  renderDoc renderDriver repeatPrompt replanLoop resetTargets resolveAnswers runLoop
  sendRequest statusOf UsageError waiveCheck`);
const RELEASED_TYPES = words(`
  Agent AgentCall AgentEvent Answers ChangesReport CheckReport Compiler ControlRequest Extensions
  JournalEntry Listing Loop LoopReport PassingEvent Placement Plugin PluginTools Preset PresetListing
  RepeatOptions RepeatReport ReportOptions Resolution Runnable RunOptions RunReport Spec StatusReport StepContext
  StepKind StepResult TargetReport TargetStatus WorkerNeeds WriteMode`);

function exportsOf(entry, files = {}) {
  const compilerOptions = { module: 'nodenext', types: ['node'], typeRoots: [join(REPOSITORY, 'node_modules/@types')] };
  const project = createProject({ ...files, 'tsconfig.json': JSON.stringify({ compilerOptions, files: [entry] }) });
  return readExports(project.path('tsconfig.json'));
}

const DECLARATIONS = join(REPOSITORY, 'dist/types/index.d.ts');

test('every type that an export refers to is exported too', () => {
  expect(exportsOf(DECLARATIONS).missing).toEqual([]);
});

test('a missing type is found through imports, base types and other types', () => {
  const { missing } = exportsOf('index.d.ts', {
    'index.d.ts': "export { call, Options } from './call.js';",
    'call.d.ts': `
      interface Base { date: Date }
      export interface Options extends Base {}
      export interface Unused {}
      export function call(options: Options): Promise<import('./reply.js').Reply>;`,
    'reply.d.ts': 'export type Reply = Part[]; export class Part {}',
  });
  expect(missing.map((line) => words(line)[0]).sort()).toEqual(['Base', 'Part', 'Reply']);
});

test('every released export still exists', () => {
  const values = new Map(Object.entries(library));
  expect(RELEASED_VALUES.filter((name) => values.get(name) === undefined)).toEqual([]);
  const { names } = exportsOf(DECLARATIONS);
  expect([...RELEASED_VALUES, ...RELEASED_TYPES].filter((name) => !names.includes(name))).toEqual([]);
});
