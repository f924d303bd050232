import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { globSync } from 'tinyglobby';
import { unlessGone } from '../sys/files/deletable.ts';
import { isInside } from '../sys/files/relocate.ts';
import { removeTree } from '../sys/files/remove.ts';
import { untrackedPaths } from '../sys/git/repository.ts';
import type { Variables } from '../sys/processes/environment.ts';
import type { TempFolder } from '../sys/processes/temp-folder.ts';
import { indent, printable, shellQuote } from '../sys/text/phrases.ts';
import { BrokenSetup, copyAdvice } from './broken-setup.ts';
import type { Checkout } from './checkout.ts';
import { isVirtualenv } from './copy.ts';
import type { Workspace } from './workspace.ts';

/**
 * Finds out whether Python, run in a checkout, imports the project's own files, as it does through an editable
 * install in a virtualenv that was not copied. Tests would then pass whatever a change did.
 * Python is told to keep its bytecode in a tree of its own, which then shows the path of all that it imported.
 */
export class PythonImports {
  readonly #bytecode: string;

  constructor(temp: TempFolder) {
    this.#bytecode = temp.newPath('bytecode-');
  }

  /** The variables for a command that is to be watched. */
  start({ move }: Checkout): Variables {
    removeTree(join(this.#bytecode, move.to));
    return { PYTHONPYCACHEPREFIX: this.#bytecode, PYTHONDONTWRITEBYTECODE: undefined };
  }

  /** A committed file, relative to the top, that was imported from the project. */
  fromProject({ move, isSetupOutput }: Checkout): string | undefined {
    return globSync('**/*.pyc', { cwd: this.#bytecode, dot: true })
      .map((path) => join('/', dirname(path), `${basename(path).split('.')[0]}.py`))
      .flatMap((source) => unlessGone(() => realpathSync.native(source)) ?? [])
      .filter((source) => isInside(source, move.from) && !isInside(source, move.to))
      .map((source) => relative(move.from, source))
      .sort((a, b) => a.length - b.length)
      .find((path) => existsSync(join(move.to, path)) && !isSetupOutput(path));
  }
}

/** The error for `command`, which imported `file` from the project. */
export async function importedFromProject(
  workspace: Workspace,
  { move }: Checkout,
  command: string,
  file: string,
): Promise<BrokenSetup> {
  const { top } = workspace.repository;
  const problem = `Python in a checkout imports ${file} from the project, so this would never see a change:\n${indent(printable(command))}`;
  const untracked = await untrackedPaths(workspace.template.project);
  const virtualenv = untracked.find((path) => isVirtualenv(join(top, path)) && !existsSync(join(move.to, path)));
  if (virtualenv)
    return new BrokenSetup(problem, copyAdvice(workspace.current.loop, [workspace.fromRoot(virtualenv)], problem));

  let folder = dirname(file);
  while (folder !== '.' && existsSync(join(top, folder, '__init__.py'))) folder = dirname(folder);
  const line = `export PYTHONPATH="$PWD"/${shellQuote(workspace.fromRoot(folder) || '.')}; ${command}`;
  const advice = `Its editable install leads there. Have the checkout's code come first, by writing the command as:\n${indent(printable(line))}`;
  return new BrokenSetup(
    problem,
    `${advice}\nOr keep the virtualenv in the project, call it by a relative path, and add "copy: [.venv]" under runtime.`,
  );
}
