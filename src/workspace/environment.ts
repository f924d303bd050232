import { existsSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import type { Move } from '../sys/files/relocate.ts';
import { isInside } from '../sys/files/relocate.ts';
import { WITHOUT_REPOSITORY } from '../sys/git/git.ts';
import type { Variables } from '../sys/processes/environment.ts';

const SEARCH_PATHS = ['PATH', 'PYTHONPATH', 'NODE_PATH'];
const FOLDERS = ['VIRTUAL_ENV', 'CONDA_PREFIX', 'INIT_CWD'];

/** The changes to `env` that keep a command in a checkout from reaching the project by accident. */
export function checkoutVariables(env: NodeJS.ProcessEnv, move: Move): Variables {
  // Git must not find the project above a checkout that has lost its `.git`.
  const variables: Variables = { ...WITHOUT_REPOSITORY, OLDPWD: undefined, GIT_CEILING_DIRECTORIES: dirname(move.to) };
  const moved = (path: string): string => (isInside(path, move.from) ? move.to + path.slice(move.from.length) : path);
  const isLacking = (path: string): boolean => isInside(path, move.from) && !existsSync(moved(path));
  // A tool that only the project has is better than none, until the command itself installs one in the checkout.
  const entries = (path: string): string[] => (isLacking(path) ? [moved(path), path] : [moved(path)]);
  for (const name of SEARCH_PATHS) variables[name] = env[name]?.split(delimiter).flatMap(entries).join(delimiter);
  // Installers write to the environment that these name, so they never name the project's.
  for (const name of FOLDERS) {
    const folder = env[name];
    variables[name] = folder === undefined || isLacking(folder) ? undefined : moved(folder);
  }
  // It caches findings with their paths, and would report, and even fix, the files of the folder that it first saw.
  variables.GOLANGCI_LINT_CACHE = join(move.to, '.git/golangci-lint');
  return variables;
}
