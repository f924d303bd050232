import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as library from '../../../dist/index.js';
import { readExports } from '../../support/declarations.js';
import { createProject, REPOSITORY } from '../../support/project.js';

const words = (text) => text.trim().split(/\s+/);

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

test('the library exports the calls that its page names, and no other', () => {
  const page = readFileSync(join(REPOSITORY, 'docs/library.md'), 'utf8');
  const named = [...page.matchAll(/`(\w+)\(/g)].map(([, name]) => name);
  const expected = new Set([...named, 'loadLoop', 'runLoop', 'LoopError']);
  expect(Object.keys(library).sort()).toEqual([...expected].sort());
});

test('no exported type is one of the internals that run commands and attempts', () => {
  const internals = ['CommandRunner', 'Processes', 'TempFolder', 'Attempt', 'AgentRequest', 'RunState', 'Takeover'];
  expect(exportsOf(DECLARATIONS).names.filter((name) => internals.includes(name))).toEqual([]);
});
