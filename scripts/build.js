import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, transform } from 'esbuild';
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
  const entryPoints = { index: 'src/index.ts', reaper: 'src/exec/reaper.ts' };
  const external = Object.keys({ ...dependencies, ...peerDependencies });
  return build({ ...common, entryPoints, external, outdir: 'dist', format: 'esm', splitting: true });
}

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

/** The command is split so that a start reads only what it needs. Returns the files that went into it. */
async function buildCommand() {
  const apart = { cli: 'src/cli/launch.cts', 'import-module': 'src/steps/import-module.cts' };
  await build({ ...common, entryPoints: apart, bundle: false, outdir: 'dist', outExtension: { '.js': '.cjs' } });
  const { outputFiles, metafile } = await build({
    ...common,
    entryPoints: ['src/cli/main.ts'],
    outdir: 'dist/command',
    outExtension: { '.js': '.cjs' },
    define: { ...common.define, 'import.meta.url': 'moduleUrl' },
    plugins: [precompileTemplates, trimCommander],
    format: 'esm',
    splitting: true,
    metafile: true,
    write: false,
  });
  // esbuild splits only modules, and V8 caches only scripts.
  const asScript = { format: 'cjs', platform: 'node', supported: { 'dynamic-import': false } };
  const compact = { minify: true, lineLimit: 160 };
  mkdirSync('dist/command');
  await Promise.all(
    outputFiles.map(async ({ path, text }) =>
      writeFileSync(path, (await transform(text, { ...asScript, ...compact })).code),
    ),
  );
  return Object.keys(metafile.inputs);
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
function writeCodeCaches() {
  const rehearsal = `
    process.argv = ['node', 'create-loop', '--answers', 'demo/answers.yaml', '--out', 'dist/rehearsal'];
    process.execArgv = [];
    const loaded = require('./dist/cli.cjs');
    process.on('exit', () => loaded.forEach(({ script }, file) => fs.writeFileSync(file + '.cache', script.createCachedData())));`;
  execFileSync(process.execPath, ['--eval', rehearsal]);
  rmSync('dist/rehearsal', { recursive: true });
}

rmSync('dist', { recursive: true, force: true });
const [bundledFiles] = await Promise.all([buildCommand(), buildLibrary()]);
writeLicences(bundledFiles);
writeCodeCaches();
