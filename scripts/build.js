import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import Handlebars from 'handlebars';

const { dependencies, peerDependencies, version } = JSON.parse(readFileSync('package.json', 'utf8'));

/** `import x from './x.hbs'` gives a precompiled template, so that no start pays for the compiler. */
const precompileTemplates = {
  name: 'precompile-templates',
  setup(builder) {
    builder.onLoad({ filter: /\.hbs$/ }, ({ path }) => ({
      contents: `export default ${Handlebars.precompile(readFileSync(path, 'utf8'), { noEscape: true })}`,
    }));
  },
};

const common = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  define: { PACKAGE_VERSION: JSON.stringify(version) },
  plugins: [precompileTemplates],
  logLevel: 'warning',
};

function buildLibrary() {
  const entryPoints = { index: 'src/index.ts', reaper: 'src/shell/reaper.ts' };
  const external = Object.keys({ ...dependencies, ...peerDependencies });
  return build({ ...common, entryPoints, external, outdir: 'dist', format: 'esm', splitting: true });
}

/** What every start needs. Any other package gets a file of its own, which is read only when it is imported. */
const NEEDED_AT_START = /^(commander|fastest-levenshtein|handlebars\/runtime\.js|lossless-json|yaml|zod.*)$/;

/** commander loads child_process for a kind of subcommand that is not used here, which costs a tenth of a start. */
const trimCommander = {
  name: 'trim-commander',
  setup(builder) {
    builder.onResolve({ filter: /^node:child_process$/ }, ({ path, importer }) =>
      importer.includes('node_modules/commander/') ? { path, namespace: 'unused' } : undefined,
    );
    builder.onLoad({ filter: /./, namespace: 'unused' }, () => ({ contents: '' }));
  },
};

/** The command is one script, so that V8 can cache all of it. Returns the files that went into it. */
async function buildCommand() {
  const onDemand = {};
  const setAside = {
    name: 'set-aside',
    setup(builder) {
      builder.onResolve({ filter: /^[^.]/ }, ({ path, importer }) => {
        if (importer.includes('node_modules') || path.startsWith('node:') || NEEDED_AT_START.test(path)) return;
        const name = path.replace(/\W/g, '_');
        onDemand[name] = path;
        return { path: `./packages/${name}.cjs`, external: true };
      });
    },
  };
  const script = {
    ...common,
    outdir: 'dist',
    define: { ...common.define, 'import.meta.url': 'moduleUrl' },
    outExtension: { '.js': '.cjs' },
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 160,
    metafile: true,
  };
  const apart = { cli: 'src/cli/launch.cts', 'import-module': 'src/workers/import-module.cts' };
  await build({ ...script, entryPoints: apart, bundle: false, minifyWhitespace: false });
  const main = await build({
    ...script,
    entryPoints: ['./src/cli/main.ts'],
    supported: { 'dynamic-import': false },
    plugins: [precompileTemplates, trimCommander, setAside],
  });
  const banner = { js: "const moduleUrl = require('node:url').pathToFileURL(__filename).href;" };
  // An import takes all of a CommonJS file's exports for its default, so a default function has to carry the rest.
  const footer = {
    js: "if (typeof module.exports === 'object' && typeof module.exports.default === 'function') module.exports = Object.assign(module.exports.default, module.exports);",
  };
  const packages = await build({ ...script, entryPoints: onDemand, outdir: 'dist/packages', banner, footer });
  return Object.keys({ ...main.metafile.inputs, ...packages.metafile.inputs });
}

function writeLicences(bundledFiles) {
  const folders = new Set(bundledFiles.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  const notices = [...folders].sort().flatMap((folder) =>
    readdirSync(folder)
      .filter((name) => /^licen[cs]e/i.test(name))
      .map((name) => `# ${folder.split('node_modules/').at(-1)}\n\n${readFileSync(join(folder, name), 'utf8')}`),
  );
  writeFileSync('dist/BUNDLED-LICENCES.txt', notices.join('\n'));
}

/** V8 caches only the functions that have run, so the cache is taken after a rehearsal. */
function writeCodeCache() {
  const cache = 'dist/main.cjs.cache';
  const rehearsal = `
    process.argv = ['node', 'create-loop', '--answers', 'demo/answers.yaml', '--dry-run', '--out', 'dist'];
    process.execArgv = [];
    const script = require('./dist/cli.cjs');
    process.on('exit', () => fs.writeFileSync('${cache}', script.createCachedData()));`;
  writeFileSync(cache, '');
  execFileSync(process.execPath, ['--eval', rehearsal]);
}

rmSync('dist', { recursive: true, force: true });
const [bundledFiles] = await Promise.all([buildCommand(), buildLibrary()]);
writeLicences(bundledFiles);
writeCodeCache();
