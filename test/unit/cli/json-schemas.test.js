import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { jsonSchemas } from '../../../src/report/schemas/json-schemas.ts';
import { REPOSITORY } from '../../support/project.js';
import { accepts, published } from '../../support/published-schemas.js';

test('schemas/ matches the zod schemas (to update it: npm run schemas)', () => {
  const names = readdirSync(join(REPOSITORY, 'schemas')).map((file) => file.replace('.schema.json', ''));
  expect(new Map(names.map((name) => [name, published(name)]))).toEqual(jsonSchemas());
});

test('every key has a description, and an example that the schema accepts', () => {
  const { properties } = published('answers');
  for (const [key, schema] of Object.entries({ ...properties, ...properties.runtime.properties })) {
    expect(schema.description, key).toBeTruthy();
    const example = { [key]: schema.examples?.[0] ?? null };
    expect(accepts('answers', key in properties ? example : { runtime: example }), key).toBe(true);
  }
});

test.each([
  [{ target_discovery_command: ['a', { run: 'b', ok_exit_codes: [0, 1] }], human_only_blockers: 'none' }, true],
  [{ fail_condition_rule: { threshold: 2 }, runtime: { max_rounds: 'unbounded', timeout: '250ms' } }, true],
  [{ fail_condition_rule: '3 failures on the same target' }, true],
  [{ runtime: { steps: [{ retry: { max: 2, do: [{ run: 'x', save: 'y' }] } }, { of_a_plugin: 1 }] } }, true],
  [{ runtime: { steps: [{ retry: { max: 2, do: [{ run: 'x', parse: 'xml' }] } }] } }, false],
  [{ write_mode: 'yes' }, false],
  [{ gaol: 'x' }, false],
  [{ runtime: { timeout: '30' } }, false],
])('an editor takes %j: %s', (answers, isValid) => expect(accepts('answers', answers)).toBe(isValid));
