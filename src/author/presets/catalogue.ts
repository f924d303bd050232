import { join } from 'node:path';
import { namesIn } from '../../sys/files/read.ts';
import type { JsonObject } from '../../sys/text/json.ts';
import { isInstalled } from '../../work/agents/installed.ts';
import { withSearchText } from './pattern.ts';
import { hasFile, mentions } from './project-files.ts';
import { allowingProjectTests, withProjectTests } from './project-tests.ts';
import { forMypy, forPythonLinter, hasPythonTests, hasPythonTool, withPythonEnvironment } from './python.ts';
import { forShellCheck, hasShellScripts } from './shell-scripts.ts';
import { forNodeLinter, forTestRunner, testRunnerOf } from './test-runners.ts';

/** What a preset needs from a project. `fits` and `adapt` look at files and PATH, and run nothing. */
export interface Requirement {
  needs: string;
  fits(root: string): boolean;
  /** Suits the file's answers to the project. */
  adapt?(answers: JsonObject, root: string): JsonObject;
  /** For a preset that is named as NAME=VALUE: puts the value in, or leaves open what needs it. */
  fill?(answers: JsonObject, value: string | undefined): JsonObject;
}

const hasNodeTool = (root: string, name: string): boolean =>
  namesIn(join(root, 'node_modules/.bin')).includes(name) || isInstalled(name);

const pythonLinter = (tool: string, name: string): Requirement => ({
  needs: `Python code, and ${name} in its virtualenv or on PATH, with pytest if it has tests`,
  fits: (root) => hasPythonTool(root, tool) && (!hasPythonTests(root) || hasPythonTool(root, 'pytest')),
  adapt: forPythonLinter,
});

const GITHUB: Requirement = {
  needs: 'gh, logged in, and a remote on GitHub',
  fits: (root) => isInstalled('gh') && mentions(root, '.git/config', /^\s*url\s*=.*github/im),
  adapt: allowingProjectTests,
};

/** The presets by their file name in presets/, in the order they are offered. */
export const CATALOGUE: Record<string, Requirement> = {
  eslint: {
    needs: 'ESLint and its config',
    fits: (root) => hasNodeTool(root, 'eslint') && hasFile(root, /^(?:eslint\.config\.|\.eslintrc)/),
    adapt: forNodeLinter,
  },
  'tsc-errors': {
    needs: 'TypeScript, and a tsconfig.json that takes in source files',
    fits: (root) =>
      hasNodeTool(root, 'tsc') &&
      hasFile(root, /^tsconfig\.json$/) &&
      !mentions(root, 'tsconfig.json', /^(?![\s\S]*"include")[\s\S]*"files"\s*:\s*\[\s*\]/),
    adapt: forNodeLinter,
  },
  'failing-tests': {
    needs: 'Vitest, Jest with jest-junit, Mocha, or a test script that runs node --test',
    fits: (root) => testRunnerOf(root) !== undefined,
    adapt: forTestRunner,
  },
  'npm-audit': {
    needs: 'npm and a package-lock.json',
    fits: (root) => isInstalled('npm') && hasFile(root, /^package-lock\.json$/),
  },
  ruff: pythonLinter('ruff', 'Ruff'),
  mypy: { ...pythonLinter('mypy', 'mypy'), adapt: forMypy },
  pytest: {
    needs: 'Python tests, and pytest in their virtualenv or on PATH',
    fits: (root) => hasPythonTool(root, 'pytest') && hasPythonTests(root),
    adapt: withPythonEnvironment,
  },
  clippy: {
    needs: 'Clippy and a Cargo.toml',
    fits: (root) => isInstalled('cargo-clippy') && hasFile(root, /^Cargo\.toml$/),
  },
  'go-vet': {
    needs: 'Go and a go.mod',
    fits: (root) => isInstalled('go') && hasFile(root, /^go\.mod$/),
  },
  shellcheck: {
    needs: 'ShellCheck, and shell scripts in a git repository',
    fits: (root) => isInstalled('shellcheck') && hasFile(root, /^\.git$/) && hasShellScripts(root),
    adapt: forShellCheck,
  },
  pattern: {
    needs: 'a git repository, and the text to remove, as in --preset pattern=oldName',
    // No file says that a migration is due.
    fits: () => false,
    adapt: withProjectTests,
    fill: withSearchText,
  },
  'failing-prs': GITHUB,
  'labelled-issues': GITHUB,
  'todo-checklist': {
    needs: 'a TODO.md with a task list',
    fits: (root) => mentions(root, 'TODO.md', /^\s*(?:[-*+]|\d+[.)])\s+\[ \]/m),
    adapt: allowingProjectTests,
  },
  'sqlite-queue': {
    needs: 'sqlite3 and a queue.db',
    fits: (root) => isInstalled('sqlite3') && hasFile(root, /^queue\.db$/),
    adapt: allowingProjectTests,
  },
};
