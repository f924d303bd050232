import { readFileSync, rmSync } from 'node:fs';
import { build } from 'esbuild';
import Handlebars from 'handlebars';

const { dependencies, peerDependencies, version } = JSON.parse(readFileSync('package.json', 'utf8'));

// Every start needs these, and loading them file by file would cost more than the work itself.
const bundled = new Set(['commander', 'fastest-levenshtein', 'handlebars', 'lossless-json', 'yaml', 'zod']);

/** `import x from './x.hbs'` gives a precompiled template, so that no start pays for the compiler. */
const precompileTemplates = {
  name: 'precompile-templates',
  setup(builder) {
    builder.onLoad({ filter: /\.hbs$/ }, ({ path }) => ({
      contents: `export default ${Handlebars.precompile(readFileSync(path, 'utf8'), { noEscape: true })}`,
    }));
  },
};

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: { cli: 'src/cli/main.ts', index: 'src/index.ts', reaper: 'src/shell/reaper.ts' },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  external: Object.keys({ ...dependencies, ...peerDependencies }).filter((name) => !bundled.has(name)),
  define: { PACKAGE_VERSION: JSON.stringify(version) },
  // The bundled CommonJS packages require Node's own modules.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
  plugins: [precompileTemplates],
  logLevel: 'warning',
});
