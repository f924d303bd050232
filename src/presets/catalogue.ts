import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isInstalled } from '../agents/installed.ts';
import { namesIn } from '../files/read.ts';
import type { JsonObject } from '../text/json.ts';
import { answersForTestRunner, testRunnerOf } from './test-runners.ts';

/** What a preset needs from a project. `fits` looks at files and PATH, and runs nothing. */
export interface Requirement {
  needs: string;
  fits(root: string): boolean;
  /** Fields that replace the preset's own, to suit the project. */
  adapt?(root: string): JsonObject;
}

const hasFile = (folder: string, name: RegExp): boolean => namesIn(folder).some((each) => name.test(each));

const hasNodeTool = (root: string, name: string): boolean =>
  namesIn(join(root, 'node_modules/.bin')).includes(name) || isInstalled(name);

function mentions(root: string, file: string, pattern: RegExp): boolean {
  try {
    return pattern.test(readFileSync(join(root, file), 'utf8'));
  } catch {
    return false;
  }
}

const GITHUB: Requirement = {
  needs: 'gh, logged in, and a remote on GitHub',
  fits: (root) => isInstalled('gh') && mentions(root, '.git/config', /^\s*url\s*=.*github/im),
};

/** The presets by their file name in presets/, in the order they are offered. */
export const CATALOGUE: Record<string, Requirement> = {
  eslint: {
    needs: 'ESLint and its config',
    fits: (root) => hasNodeTool(root, 'eslint') && hasFile(root, /^(?:eslint\.config\.|\.eslintrc)/),
  },
  'tsc-errors': {
    needs: 'TypeScript, and a tsconfig.json that takes in source files',
    fits: (root) =>
      hasNodeTool(root, 'tsc') &&
      hasFile(root, /^tsconfig\.json$/) &&
      !mentions(root, 'tsconfig.json', /^(?![\s\S]*"include")[\s\S]*"files"\s*:\s*\[\s*\]/),
  },
  'failing-tests': {
    needs: 'Vitest, Jest with jest-junit, Mocha, or a test script that runs node --test',
    fits: (root) => testRunnerOf(root) !== undefined,
    adapt: answersForTestRunner,
  },
  'npm-audit': {
    needs: 'npm and a package-lock.json',
    fits: (root) => isInstalled('npm') && hasFile(root, /^package-lock\.json$/),
  },
  'failing-prs': GITHUB,
  'labelled-issues': GITHUB,
  'todo-checklist': {
    needs: 'a TODO.md with a task list',
    fits: (root) => mentions(root, 'TODO.md', /^\s*(?:[-*+]|\d+[.)])\s+\[ \]/m),
  },
  'sqlite-queue': {
    needs: 'sqlite3 and a queue.db',
    fits: (root) => isInstalled('sqlite3') && hasFile(root, /^queue\.db$/),
  },
};
