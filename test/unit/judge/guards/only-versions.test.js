import { expect, test } from 'vitest';
import { onlyVersions } from '../../../../src/judge/guards/only-versions.ts';
import { faults } from '../../../support/guards.js';

const MANIFEST = { scripts: { test: 'jest' }, dependencies: { a: '^1.0.0', b: 'file:../b' } };
const saved = (fields) => JSON.stringify({ ...MANIFEST, ...fields }, null, 2);
const changing = (fields) => faults(onlyVersions, { 'app/package.json': [saved({}), saved(fields)] });

test.each([
  { dependencies: { b: 'file:../b', a: '2.0.0' } },
  { overrides: { a: { '.': '1.0.1', deep: '^3' }, '@scope/c': '$a' } },
])('lets through %j', (fields) => expect(changing(fields)).toEqual([]));

test.each([
  [{ dependencies: { b: 'file:../b' } }, 'dependencies'],
  [{ dependencies: { a: 'npm:other@1', b: 'file:../b' } }, 'dependencies'],
  [{ dependencies: { a: '^1.0.0', b: 'file:../c' } }, 'dependencies'],
  [{ dependencies: { b: 'file:../b' }, peerDependencies: { a: '^1.0.0' } }, 'dependencies, peerDependencies'],
  [{ overrides: { a: { deep: 'someone/fork' } } }, 'overrides'],
  [{ scripts: { test: 'true' } }, 'scripts'],
])('refuses %j', (fields, named) => {
  expect(changing(fields)).toEqual([`changes more than versions in app/package.json: ${named}`]);
});

test.each([
  [saved({}), null],
  [null, saved({})],
  [saved({}), '{'],
])('refuses a manifest that is deleted, new or broken (%#)', (...sides) => {
  expect(faults(onlyVersions, { 'package.json': sides, 'other.json': ['{}', '[]'] })).toEqual([
    'adds, deletes or breaks package.json',
  ]);
});
