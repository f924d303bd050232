// Rewrites schemas/ from the zod schemas.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const { outputFiles } = await build({
  entryPoints: ['src/schemas/json-schemas.ts'],
  bundle: true,
  write: false,
  format: 'esm',
  platform: 'node',
});
const { jsonSchemas } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);

rmSync('schemas', { recursive: true, force: true });
mkdirSync('schemas');
for (const [name, schema] of jsonSchemas()) {
  writeFileSync(`schemas/${name}.schema.json`, `${JSON.stringify(schema, null, 2)}\n`);
}
