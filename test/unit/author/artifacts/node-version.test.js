import { expect, test } from 'vitest';
import { projectNode } from '../../../../src/author/artifacts/node-version.ts';
import { createProject } from '../../../support/project.js';

const engines = (node) => JSON.stringify({ engines: { node } });

test.each([
  [{ 'package.json': '{}', '.tool-versions': 'python 3.12\n' }, undefined],
  [{ '.nvmrc': '# ours\r\nv24.1.0\r\n', 'app/package.json': engines('18') }, ['.nvmrc', false]],
  [{ '.nvmrc': '24', 'app/.nvmrc': 'lts/hydrogen' }, ['app/.nvmrc', true]],
  [{ '.node-version': '20' }, ['.node-version', false]],
  [{ '.node-version': '20.11.1' }, ['.node-version', true]],
  [{ '.tool-versions': 'python 3.12\nnodejs 18.20.0\n' }, ['.tool-versions', true]],
  [{ 'package.json': JSON.stringify({ volta: { node: '22.1.0' }, engines: { node: '18' } }) }, ['package.json', false]],
  ...['>=18', '^20.11', '18 || 22'].map((range) => [{ 'package.json': engines(range) }, ['package.json', false]]),
  ...['^18.2', '16.x', '>=16 <19'].map((range) => [{ 'package.json': engines(range) }, ['package.json', true]]),
])('%j gives %j', (files, expected) => {
  const project = createProject(files);
  const found = projectNode(project.path('app'), project.dir);
  expect(found && [found.file, found.isTooOld]).toEqual(expected);
});
