// Rewrites schemas/ from the zod schemas.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { jsonSchemas } from '../dist/schemas.cjs';

rmSync('schemas', { recursive: true, force: true });
mkdirSync('schemas');
for (const [name, schema] of jsonSchemas()) {
  writeFileSync(`schemas/${name}.schema.json`, `${JSON.stringify(schema, null, 2)}\n`);
}
