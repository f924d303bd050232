import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn } from '../../sys/files/read.ts';
import type { JsonObject } from '../../sys/text/json.ts';
import { isInstalled } from '../../work/agents/installed.ts';
import { findFiles, mentions } from './project-files.ts';
import { replaceText } from './replace-text.ts';

/** How the presets' commands start. Without that folder, they use what is on PATH. */
const IN_VIRTUALENV = 'PATH=$PWD/.venv/bin:$PATH';

export const PYTEST = `${IN_VIRTUALENV} pytest -q`;
export const PYTEST_SPELLINGS = ['pytest', '.venv/bin/pytest', 'python -m pytest'];

/** A name that can stand in a command and in a glob as it is. */
const PLAIN_NAME = /^[\w.-]+$/;

const MYPY_CONFIGS = ['mypy.ini', '.mypy.ini', 'pyproject.toml', 'setup.cfg'];
const MYPY_NAMES_ITS_FILES = /^\[(?:tool\.)?mypy\](?:(?!^\[)[\s\S])*^\s*(?:files|packages|modules)\s*[=:]/m;

function virtualenvOf(root: string): string | undefined {
  return ['.venv', 'venv', ...namesIn(root)].find(
    (name) => PLAIN_NAME.test(name) && existsSync(join(root, name, 'pyvenv.cfg')),
  );
}

/** Whether `src` holds the packages, and is not one itself. */
const hasSrcLayout = (root: string): boolean =>
  !existsSync(join(root, 'src/__init__.py')) && findFiles(root, 'src/**/*.py').length > 0;

export const hasPythonTests = (root: string): boolean => findFiles(root, '**/{test_*,*_test}.py').length > 0;

/** Whether there is Python code, and the tool is in the project's virtualenv or on PATH. */
export function hasPythonTool(root: string, tool: string): boolean {
  const virtualenv = virtualenvOf(root);
  const isThere = (virtualenv !== undefined && existsSync(join(root, virtualenv, 'bin', tool))) || isInstalled(tool);
  return isThere && findFiles(root, '**/*.py').length > 0;
}

/** Makes the commands use the project's virtualenv, whatever its name. */
export function withPythonEnvironment(answers: JsonObject, root: string): JsonObject {
  const virtualenv = virtualenvOf(root);
  if (virtualenv) return replaceText(answers, '.venv', virtualenv);
  // An environment elsewhere is not copied, and its editable install leads to the project, not to the checkout.
  const ownCode = `PYTHONPATH=$PWD${hasSrcLayout(root) ? '/src' : ''}\${PYTHONPATH:+:$PYTHONPATH}`;
  return replaceText(answers, `${IN_VIRTUALENV} pytest`, `${IN_VIRTUALENV} ${ownCode} pytest`);
}

export function forPythonLinter(answers: JsonObject, root: string): JsonObject {
  return withPythonEnvironment(hasPythonTests(root) ? answers : { ...answers, local_proxy_command: 'none' }, root);
}

/** A path on the command line would override the files that mypy's settings name. */
export function forMypy(answers: JsonObject, root: string): JsonObject {
  const isConfigured = MYPY_CONFIGS.some((file) => mentions(root, file, MYPY_NAMES_ITS_FILES));
  const paths = isConfigured ? '' : hasSrcLayout(root) ? ' src' : ' .';
  return forPythonLinter(replaceText(answers, '--show-error-codes .', `--show-error-codes${paths}`), root);
}
