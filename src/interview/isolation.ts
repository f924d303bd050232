import { UsageError } from '../errors.ts';
import { tryProgram } from '../exec/program.ts';
import { openRepository, refuseDirtyTree, tryGit } from '../git/repository.ts';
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

export function guessSetup(files: string[]): string | undefined {
  const commands = INSTALLERS.flatMap(
    (table) => Object.entries(table).find(([file]) => files.includes(file))?.[1] ?? [],
  );
  return commands.join(' && ') || undefined;
}

/** A change lands only if discovery sees the fix in the worktree, which it cannot when it asks a server or a database. */
export function proposeIsolation(fields: ValidFields): Runtime['isolation'] {
  if (isRemote(fields)) return 'scratch';
  return readsDatabase(fields) ? 'none' : 'worktree';
}

/** Undefined outside a git repository. Only tracked lock files count, since a worktree has no others. */
export async function surveyRepository(root: string): Promise<{ setup?: string } | undefined> {
  const { stdout, failure } = await tryProgram('git', ['ls-files', ...INSTALLERS.flatMap(Object.keys)], { cwd: root });
  return failure ? undefined : { setup: guessSetup(stdout.split('\n')) };
}

export async function hasCommit(root: string): Promise<boolean> {
  return !(await tryGit(root, ['rev-parse', '--verify', 'HEAD'])).failure;
}

/** Why the repository is not ready for this loop's isolation, in the words that a run would use. */
export async function obstacleToRunning(loop: Loop): Promise<string | undefined> {
  const { isolation } = loop.spec.runtime;
  if (isolation === 'none' || loop.spec.write_mode === 'diagnostic_only') return undefined;
  try {
    const repository = await openRepository(loop.root, `isolation: ${isolation}`);
    if (isolation === 'worktree') await refuseDirtyTree(repository, loop);
    return undefined;
  } catch (error) {
    if (error instanceof UsageError) return error.message;
    throw error;
  }
}
