// Builds dist/. A package in `dependencies` is loaded from node_modules; any other that src imports is bundled, in
// chunks that the command and the library share.
import { chmodSync, cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import Handlebars from 'handlebars';
import { build } from 'rolldown';
import { globSync } from 'tinyglobby';

const { dependencies, version } = JSON.parse(readFileSync('package.json', 'utf8'));

/** Importing from templates/ gives a precompiled template, so that no start pays for the compiler, or else the text. */
const templateImports = {
  name: 'template-imports',
  load(path) {
    if (!path.startsWith(resolve('templates'))) return;
    const text = readFileSync(path, 'utf8');
    const value = path.endsWith('.hbs') ? Handlebars.precompile(text, { noEscape: true }) : JSON.stringify(text);
    return { code: `export default ${value}`, moduleType: 'js' };
  },
};

/** The shell parser is called from synchronous code, and few commands need it, so it is loaded at its first call. */
const shellParserOnDemand = {
  name: 'shell-parser-on-demand',
  resolveId: (specifier) => (specifier === 'unbash' ? '\0unbash' : null),
  load(path) {
    if (path !== '\0unbash') return;
    return `import { createRequire } from 'node:module';
      const parser = () => createRequire(import.meta.url)('./shell-parser.cjs');
      export const parse = (source) => parser().parse(source);
      export const forEachChild = (node, visit) => parser().forEachChild(node, visit);`;
  },
};

const common = {
  platform: 'node',
  external: (specifier) => Object.keys(dependencies).some((name) => `${specifier}/`.startsWith(`${name}/`)),
  // yaml's ES module build has the same API, and starts faster than the CommonJS one that it gives Node.
  resolve: { alias: { yaml: resolve('node_modules/yaml/browser/index.js') } },
  transform: { target: 'node20', define: { PACKAGE_VERSION: JSON.stringify(version) } },
  plugins: [templateImports, shellParserOnDemand],
  checks: { ineffectiveChunkOptimization: false },
};

/** The chunks are CommonJS, which Node loads faster than ES modules. dist/index.js is the library's ES module. */
async function buildCommandAndLibrary() {
  const { output } = await build({
    ...common,
    input: {
      cli: 'src/cli/main.ts',
      library: 'src/index.ts',
      schemas: 'src/report/schemas/json-schemas.ts',
      'shell-parser': 'node_modules/unbash/dist/parser.js',
      guards: 'src/judge/guards/thread.ts',
    },
    output: {
      dir: 'dist',
      format: 'cjs',
      strict: true,
      minify: true,
      keepNames: true,
      entryFileNames: '[name].cjs',
      chunkFileNames: '[name]-[hash].cjs',
      postBanner: ({ fileName }) => (fileName === 'cli.cjs' ? '#!/usr/bin/env node' : ''),
    },
  });
  chmodSync('dist/cli.cjs', 0o755);
  const names = output.find(({ fileName }) => fileName === 'library.cjs').exports.join(', ');
  writeFileSync('dist/index.js', `import library from './library.cjs';\n\nexport const { ${names} } = library;\n`);
  return output;
}

async function buildReaper() {
  const { output } = await build({
    ...common,
    input: 'src/sys/processes/reaper.ts',
    output: { file: 'dist/reaper.js' },
  });
  return output;
}

function writeLicences(chunks) {
  const files = chunks.flatMap(({ moduleIds }) => moduleIds);
  const folders = new Set(files.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  const notices = [...folders].sort().flatMap((folder) =>
    readdirSync(folder)
      .filter((name) => /^licen[cs]e/i.test(name))
      .map((name) => `# ${folder.split('node_modules/').at(-1)}\n\n${readFileSync(join(folder, name), 'utf8')}`),
  );
  writeFileSync('dist/BUNDLED-LICENCES.txt', notices.join('\n'));
}

/** The library's declarations refer to zod's. Its code is bundled, so they are put where TypeScript will look. */
function copyZodTypes() {
  for (const file of globSync('node_modules/zod/{package.json,index.d.cts,v4/**/*.d.cts}')) {
    cpSync(file, join('dist/types', file));
  }
}

rmSync('dist', { recursive: true, force: true });
writeLicences([...(await buildCommandAndLibrary()), ...(await buildReaper())]);
copyZodTypes();
