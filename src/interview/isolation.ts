import { UsageError } from '../errors.ts';
import { withRunner } from '../exec/runner.ts';
import { Git } from '../git/git.ts';
import { openRepository } from '../git/repository.ts';
import { requireLandable } from '../landing/preflight.ts';
import type { ValidFields } from '../spec/cross-field.ts';
import type { Loop } from '../spec/loop.ts';
import type { Runtime } from '../spec/runtime.ts';
import { discoveryUses, isRemote } from './edge-cases.ts';

/** For each language, the first lock file found decides. Cargo and Go fetch what they need, so they have no row. */
const INSTALLERS: Record<string, string>[] = [
  {
    'pnpm-lock.yaml': 'pnpm install --frozen-lockfile',
    'yarn.lock': 'yarn install --frozen-lockfile',
    'bun.lock': 'bun install --frozen-lockfile',
    'bun.lockb': 'bun install --frozen-lockfile',
    'package-lock.json': 'npm ci',
    'npm-shrinkwrap.json': 'npm ci',
  },
  { 'uv.lock': 'uv sync --frozen', 'poetry.lock': 'poetry install', 'Pipfile.lock': 'pipenv sync --dev' },
  { 'Gemfile.lock': 'bundle install' },
  { 'composer.lock': 'composer install' },
  { 'mix.lock': 'mix deps.get' },
];

const readsDatabase = discoveryUses(/\b(?:sqlite3|duckdb|psql|mysql|redis-cli)\s/);

const withGit = <Result>(cwd: string, use: (git: Git) => Promise<Result>): Promise<Result> =>
  withRunner((runner) => use(new Git(runner, { cwd })));

export function guessSetup(files: string[]): string | undefined {
  const commands = INSTALLERS.flatMap(
    (table) => Object.entries(table).find(([file]) => files.includes(file))?.[1] ?? [],
  );
  return commands.join(' && ') || undefined;
}

/** A change lands only if discovery sees the fix in a checkout, which it cannot when it asks a server or a database. */
export function proposeIsolation(fields: ValidFields): Runtime['isolation'] {
  if (isRemote(fields)) return 'scratch';
  return readsDatabase(fields) ? 'none' : 'worktree';
}

/** Undefined outside a git repository. Only tracked lock files count, since a checkout has no others. */
export async function surveyRepository(root: string): Promise<{ setup?: string } | undefined> {
  const { stdout, failure } = await withGit(root, (git) => git.try('ls-files', ...INSTALLERS.flatMap(Object.keys)));
  return failure ? undefined : { setup: guessSetup(stdout.split('\n')) };
}

export async function hasCommit(root: string): Promise<boolean> {
  return withGit(root, (git) => git.succeeds('rev-parse', '--verify', 'HEAD'));
}

/** Why the repository is not ready for this loop's isolation, in the words that a run would use. */
export async function repositoryProblem(loop: Loop): Promise<string | undefined> {
  const { isolation } = loop.spec.runtime;
  if (isolation === 'none' || loop.spec.write_mode === 'diagnostic_only') return undefined;
  try {
    await withGit(loop.root, async (git) => {
      const repository = await openRepository(git, `isolation: ${isolation}`);
      if (isolation === 'worktree') await requireLandable(git, repository, loop);
    });
    return undefined;
  } catch (error) {
    if (error instanceof UsageError) return error.message;
    throw error;
  }
}
