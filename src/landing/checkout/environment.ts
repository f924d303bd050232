import { existsSync } from 'node:fs';
import { delimiter, dirname } from 'node:path';
import type { Variables } from '../../exec/variables.ts';
import type { Move } from '../../files/relocate.ts';
import { isInside } from '../../files/relocate.ts';
import { WITHOUT_REPOSITORY } from '../../git/git.ts';

const PATH_VARIABLES = ['PATH', 'VIRTUAL_ENV', 'CONDA_PREFIX', 'PYTHONPATH', 'NODE_PATH', 'INIT_CWD'];

/** The changes to `env` that keep a command in a checkout from reaching the project by accident. */
export function checkoutVariables(env: NodeJS.ProcessEnv, move: Move): Variables {
  // Git must not find the project above a checkout that has lost its `.git`.
  const variables: Variables = { ...WITHOUT_REPOSITORY, OLDPWD: undefined, GIT_CEILING_DIRECTORIES: dirname(move.to) };
  const moved = (path: string): string => {
    const inCheckout = isInside(path, move.from) ? move.to + path.slice(move.from.length) : path;
    // A tool that only the project has is still better than none.
    return inCheckout !== path && existsSync(inCheckout) ? inCheckout : path;
  };
  for (const name of PATH_VARIABLES) variables[name] = env[name]?.split(delimiter).map(moved).join(delimiter);
  return variables;
}
