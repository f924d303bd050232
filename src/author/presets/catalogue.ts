import { isInstalled } from '../../work/agents/installed.ts';
import { foldersWith, hasFile, mentions } from '../project/files.ts';
import { hasNodeTool } from '../project/node.ts';
import { hasPythonTests, hasPythonTool } from '../project/python.ts';
import { hasShellScripts } from '../project/shell-scripts.ts';
import * as commands from './commands.ts';
import { failingPytest, failingTests, namedNodeTests } from './failing-tests.ts';
import { benchmark, bundleSize, coverage, coverageTool, hasBundle, hasGoBenchmarks } from './numbers.ts';
import type { Parts } from './parts.ts';
import { pattern } from './pattern.ts';

/** What a preset needs from a project. Both functions look at files and PATH, and run nothing of the project's. */
export interface Requirement {
  needs: string;
  fits(root: string): boolean;
  /** `value` is given to a preset that is named as NAME=VALUE. Without this function, the file is all there is. */
  parts?(root: string, value?: string): Parts;
}

const isConfigured = (tool: string, settings: RegExp) => (root: string) =>
  commands.configuredFolders(root, settings).length > 0 && hasNodeTool(root, tool);

const pythonChecker = (tool: string, name: string, parts: (root: string) => Parts): Requirement => ({
  needs: `Python code, and ${name} in its virtualenv or on PATH, with pytest if it has tests`,
  fits: (root) => hasPythonTool(root, tool) && (!hasPythonTests(root) || hasPythonTool(root, 'pytest')),
  parts,
});

/** For a preset whose file has its commands, and whose work may be in any language. */
const onlyTests = (): Parts => ({});

const GITHUB: Requirement = {
  needs: 'gh, logged in, and a remote on GitHub',
  fits: (root) => isInstalled('gh') && mentions(root, '.git/config', /^\s*url\s*=.*github/im),
  parts: onlyTests,
};

/** The presets by their file name in presets/, in the order they are offered. */
export const CATALOGUE: Record<string, Requirement> = {
  eslint: {
    needs: 'ESLint and its config',
    fits: isConfigured('eslint', commands.ESLINT_SETTINGS),
    parts: commands.eslint,
  },
  biome: {
    needs: 'Biome 2.4 or later, and its config',
    fits: isConfigured('biome', commands.BIOME_SETTINGS),
    parts: commands.biome,
  },
  'tsc-errors': {
    needs: 'TypeScript and a tsconfig.json',
    fits: isConfigured('tsc', commands.TSCONFIG),
    parts: commands.tsc,
  },
  'failing-tests': {
    needs: 'Vitest, Jest, Mocha, or a test script that runs node --test',
    fits: (root) => namedNodeTests(root).length > 0,
    parts: failingTests,
  },
  'npm-audit': {
    needs: 'npm and a package-lock.json',
    fits: (root) => isInstalled('npm') && hasFile(root, /^package-lock\.json$/),
  },
  ruff: pythonChecker('ruff', 'Ruff', commands.ruff),
  mypy: pythonChecker('mypy', 'mypy', commands.mypy),
  pyright: pythonChecker('pyright', 'Pyright', commands.pyright),
  pytest: {
    needs: 'Python tests, and pytest in their virtualenv or on PATH',
    fits: (root) => hasPythonTool(root, 'pytest') && hasPythonTests(root),
    parts: failingPytest,
  },
  clippy: {
    needs: 'Clippy and a Cargo.toml',
    fits: (root) => isInstalled('cargo-clippy') && hasFile(root, /^Cargo\.toml$/),
    parts: commands.clippy,
  },
  'go-vet': {
    needs: 'Go and a go.mod',
    fits: (root) => isInstalled('go') && hasFile(root, /^go\.mod$/),
    parts: commands.goVet,
  },
  'golangci-lint': {
    needs: 'golangci-lint 2 and a go.mod',
    fits: (root) => isInstalled('golangci-lint') && foldersWith(root, 'go.mod').length > 0,
    parts: commands.golangciLint,
  },
  shellcheck: {
    needs: 'ShellCheck, and shell scripts in a git repository',
    fits: (root) => isInstalled('shellcheck') && hasFile(root, /^\.git$/) && hasShellScripts(root),
    parts: commands.shellcheck,
  },
  'broken-links': {
    needs: 'lychee, and a docs folder or a lychee.toml',
    fits: (root) => isInstalled('lychee') && hasFile(root, /^(?:docs?|lychee\.toml|\.lycheeignore)$/),
    parts: commands.lychee,
  },
  'bundle-size': {
    needs: 'a build script that writes dist/, or esbuild and an entry point, as in --preset bundle-size=src/main.js',
    fits: hasBundle,
    parts: bundleSize,
  },
  coverage: {
    needs: 'tests, and @vitest/coverage-v8, Jest, c8, coverage.py or Go to measure them',
    fits: (root) => coverageTool(root) !== undefined,
    parts: coverage,
  },
  benchmark: {
    needs: "Go benchmarks, or hyperfine and a command to time, as in --preset 'benchmark=node bench.js'",
    fits: hasGoBenchmarks,
    parts: benchmark,
  },
  pattern: {
    needs: 'a git repository, and the text to remove, as in --preset pattern=oldName',
    // No file says that a migration is due.
    fits: () => false,
    parts: pattern,
  },
  'failing-prs': GITHUB,
  'labelled-issues': GITHUB,
  'todo-checklist': {
    needs: 'a TODO.md with a task list',
    fits: (root) => mentions(root, 'TODO.md', /^\s*(?:[-*+]|\d+[.)])\s+\[ \]/m),
    parts: onlyTests,
  },
  'sqlite-queue': {
    needs: 'sqlite3 and a queue.db',
    fits: (root) => isInstalled('sqlite3') && hasFile(root, /^queue\.db$/),
    parts: onlyTests,
  },
};
