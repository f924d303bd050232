import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { shellQuote } from '../../sys/text/phrases.ts';
import { wordsIn } from '../../sys/text/shell-script.ts';
import { isInstalled } from '../../work/agents/installed.ts';
import { findFiles, hasFile, mentions } from '../project/files.ts';
import { hasNodeTool, pathFor, scriptsOf } from '../project/node.ts';
import { hasPythonTests, hasPythonTool, hasSrcLayout, withOwnCode } from '../project/python.ts';
import type { Parts } from './parts.ts';

// How each preset for a number measures it.

const printing = (...lines: string[]): Parts['discovery'] => [{ run: lines.join('\n'), format: 'metrics' }];

const WITH_NODE_TOOLS = `export ${pathFor('.')}`;

const buildsDist = (root: string): boolean =>
  scriptsOf(root, '.').has('build') && mentions(root, '.gitignore', /^\/?dist\/?\r?$/m);
const entryOf = (root: string): string | undefined =>
  findFiles(root, '{src/,}{index,main}.{js,mjs,jsx,ts,mts,tsx}').at(-1);

export const hasBundle = (root: string): boolean =>
  buildsDist(root) || (hasNodeTool(root, 'esbuild') && entryOf(root) !== undefined);

/** What the project's own build writes, or else what esbuild makes of an entry point. */
export function bundleSize(root: string, given?: string): Parts {
  const entry = shellQuote(given || (entryOf(root) ?? 'src/index.js'));
  const [first, bundle] =
    !given && buildsDist(root)
      ? ['npm run build >&2', "find dist -type f ! -name '*.map' ! -name '*.d.*ts' -exec cat {} +"]
      : [WITH_NODE_TOOLS, `esbuild ${entry} --bundle --minify --format=esm --platform=node --main-fields=module,main`];
  return {
    languages: ['node'],
    discovery: printing(first, `bytes=$(${bundle} | wc -c)`, 'echo "bytes $bytes"'),
    allow: ['npm run build', 'npx esbuild'],
  };
}

/** Outside the project, since these tools empty their folder, and an agent's own run must leave nothing in its change. */
// Codex asks before any `rm -f`, and an agent is shown these commands.
const NEW_FOLDER = `out=$(mktemp -d)\ntrap 'rm -r "$out"' EXIT`;

export function coverageTool(root: string): 'vitest' | 'jest' | 'c8' | 'python' | 'go' | undefined {
  const has = (path: string): boolean => existsSync(join(root, 'node_modules', path));
  if (has('@vitest/coverage-v8')) return 'vitest';
  if (has('.bin/jest')) return 'jest';
  if (has('.bin/c8') && scriptsOf(root, '.').has('test')) return 'c8';
  if (hasPythonTests(root) && hasPythonTool(root, 'coverage')) return 'python';
  return hasFile(root, /^go\.mod$/) && isInstalled('go') ? 'go' : undefined;
}

/** Files that no test loads count too, or it would pay to stop loading one. */
export function coverage(root: string): Parts {
  const tool = coverageTool(root) ?? 'c8';
  if (tool === 'go') {
    const discovery = printing(
      NEW_FOLDER,
      `go test -count=1 -vet=off -coverpkg=./... -coverprofile="$out/profile" ./... >&2`,
      `go tool cover -func="$out/profile" | awk 'END { print "coverage", $NF + 0 }'`,
    );
    return { languages: ['go'], discovery };
  }
  if (tool === 'python') {
    const omitted = 'tests/*,test/*,test_*,*_test.py,conftest.py,*venv/*';
    const discovery = printing(
      NEW_FOLDER,
      `export ${withOwnCode(root)} COVERAGE_FILE="$out/data"`,
      `coverage run --source=${hasSrcLayout(root) ? 'src' : '.'} --omit='${omitted}' -m pytest -q >&2`,
      'total=$(coverage report --format=total --precision=2 --fail-under=0)',
      'echo "coverage $total"',
    );
    return { languages: ['python'], discovery };
  }
  const source = ['src', 'lib'].find((folder) => existsSync(join(root, folder)));
  const including = (option: string): string => (source ? ` ${option}='${source}/**/*.{js,jsx,ts,tsx}'` : '');
  const command = {
    vitest: `vitest run --coverage --coverage.reporter=json-summary --coverage.reportsDirectory="$out"${including('--coverage.include')}`,
    jest: `jest --coverage --coverageReporters=json-summary --coverageDirectory="$out" --coverageThreshold={}${including('--collectCoverageFrom')}`,
    c8: `c8 --all --check-coverage=false --reporter=json-summary --reports-dir="$out" npm test`,
  }[tool];
  const total = `node -p '"coverage " + require(process.argv[1]).total.lines.pct' "$out/coverage-summary.json"`;
  return {
    languages: ['node'],
    discovery: printing(NEW_FOLDER, `${WITH_NODE_TOOLS} CI=true`, `${command} >&2`, total),
  };
}

export const hasGoBenchmarks = (root: string): boolean =>
  isInstalled('go') && findFiles(root, '**/*_test.go').some((file) => mentions(root, file, /^func Benchmark/m));

/** JSON, YAML and the like are off limits already. */
const INPUT_FILE = /^\w[\w./-]*\.(txt|[ct]sv|log|dat|bin|in|md|html|jsonl|ndjson|gz|zip|png|jpe?g)$/i;

/** CPU time varies far less than time on the clock. Each sample is one run, so that none can leave a result for the next. */
export function benchmark(root: string, command?: string): Parts {
  if (!command?.trim())
    return { languages: ['go'], discovery: printing("go test -vet=off -run '^$' -bench . -benchtime 200ms ./...") };
  const words = wordsIn(command);
  const timed = words && !/[$*?~<>]|^\w+=/.test(command) ? command : `bash -c ${shellQuote(command)}`;
  const report = '.loop/hyperfine.json';
  const run = `mkdir -p .loop\nhyperfine -N --runs 1 --command-name cpu_seconds --export-json ${report} ${shellQuote(timed)}`;
  const inputs = command.split(/[\s<>|;&='"]+/).filter((word) => INPUT_FILE.test(word) && existsSync(join(root, word)));
  return {
    discovery: [{ run, format: 'metrics', report, select: 'cpu' }],
    protect: inputs,
    allow: ['hyperfine'],
  };
}
