import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn } from '../../sys/files/read.ts';
import { isInstalled } from '../../work/agents/installed.ts';
import { findFiles } from './files.ts';

/** A name that can stand in a command and in a glob as it is. */
const PLAIN_NAME = /^[\w.-]+$/;

function foundVirtualenv(root: string): string | undefined {
  return ['.venv', 'venv', ...namesIn(root)].find(
    (name) => PLAIN_NAME.test(name) && existsSync(join(root, name, 'pyvenv.cfg')),
  );
}

/** The project's virtualenv, or the place for one that `setup` may make. */
export const virtualenvOf = (root: string): string => foundVirtualenv(root) ?? '.venv';

/** Stands before a command, so that it uses the virtualenv. Without one, it uses what is on PATH. */
export const inVirtualenv = (root: string): string => `PATH=$PWD/${virtualenvOf(root)}/bin:$PATH`;

/** Whether `src` holds the packages, and is not one itself. */
export const hasSrcLayout = (root: string): boolean =>
  !existsSync(join(root, 'src/__init__.py')) && findFiles(root, 'src/**/*.py').length > 0;

/** The same for a command that imports the project's code. */
export function withOwnCode(root: string): string {
  if (foundVirtualenv(root)) return inVirtualenv(root);
  // An environment elsewhere is not copied, and its editable install leads to the project, not to the checkout.
  return `${inVirtualenv(root)} PYTHONPATH=$PWD${hasSrcLayout(root) ? '/src' : ''}\${PYTHONPATH:+:$PYTHONPATH}`;
}

export const hasPythonTests = (root: string): boolean => findFiles(root, '**/{test_*,*_test}.py').length > 0;

/** Whether there is Python code, and the tool is in the project's virtualenv or on PATH. */
export function hasPythonTool(root: string, tool: string): boolean {
  const isThere = existsSync(join(root, virtualenvOf(root), 'bin', tool)) || isInstalled(tool);
  return isThere && findFiles(root, '**/*.py').length > 0;
}
