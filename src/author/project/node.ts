import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import picomatch from 'picomatch';
import { globSync } from 'tinyglobby';
import { parse } from 'yaml';
import { messageOf, UsageError } from '../../sys/errors.ts';
import { textOf } from '../../sys/files/read.ts';
import { isObject, valueAt } from '../../sys/text/json.ts';
import { oneLine, shellQuote } from '../../sys/text/phrases.ts';
import { stepsIn } from '../../sys/text/shell-script.ts';
import { isInstalled } from '../../work/agents/installed.ts';

/** One command of a package's script. */
export interface Step {
  /** Where it runs, from the root. */
  folder: string;
  command: string;
}

function settingIn(root: string, file: string, path: string): unknown {
  const text = textOf(root, file);
  try {
    return text ? valueAt(file.endsWith('.json') ? JSON.parse(text) : parse(text), path) : undefined;
  } catch (error) {
    // Further down, it may be a template and no package at all.
    if (file.includes('/')) return undefined;
    throw new UsageError(
      `${file} cannot be read, so the project's tests are not known: ${oneLine(messageOf(error), 200)}\nCorrect it first.`,
    );
  }
}

export function scriptsOf(root: string, folder: string): Map<string, string> {
  const scripts = settingIn(root, posix.join(folder, 'package.json'), 'scripts');
  const entries = Object.entries(isObject(scripts) ? scripts : {}).map(([name, text]) => [name, String(text)] as const);
  // The test script that `npm init` writes only fails.
  return new Map(entries.filter(([, text]) => text.trim() && !text.includes('no test specified')));
}

/** The folders of the packages in the project's workspace. */
export function workspacesOf(root: string): string[] {
  const patterns = [
    settingIn(root, 'pnpm-workspace.yaml', 'packages'),
    settingIn(root, 'package.json', 'workspaces'),
    settingIn(root, 'package.json', 'workspaces.packages'),
  ].find(Array.isArray);
  const manifests = (patterns ?? []).map((pattern) => posix.join(String(pattern), 'package.json'));
  const folders = globSync(manifests, { cwd: root, ignore: ['**/node_modules/**'] }).map(posix.dirname);
  return folders.filter((folder) => folder !== '.').sort();
}

export const hasNodeTool = (root: string, name: string): boolean =>
  isInstalled(name) ||
  ['.', ...workspacesOf(root)].some((folder) => existsSync(join(root, folder, 'node_modules/.bin', name)));

/** The programs that a script in this folder finds first. */
export const pathFor = (folder: string): string =>
  `PATH=${folder === '.' ? '' : `$PWD/${shellQuote(folder)}/node_modules/.bin:`}$PWD/node_modules/.bin:$PATH`;

/** Variables, then maybe a coverage tool, which adds nothing to a verdict, and then a program that runs scripts. */
const CALL =
  /^(?:cross-env\s+)?((?:\w+=\S*\s+)*)(?:(?:nyc|c8)\s+(?:-\S+\s+)*)?(npm|pnpm|yarn|bun run|node --run|run-[sp]|npm-run-all)\s+(.*?)(?:\s+--(\s.*))?$/s;
const EVERY_PACKAGE = /^(?:-r|--recursive|-ws|--workspaces|workspaces)$/;
const SOME_PACKAGES = /^(?:-[wFC]|--(?:workspace|filter|prefix|dir|cwd)(?:=.*)?|workspace)$/;
const NO_NAME = /^(?:-.*|run|run-script|workspaces|foreach)$/;

interface Call {
  folder: string;
  name: string;
  variables: string;
  args: string;
}

/** The scripts that a step runs, if that is what it does. */
function callsIn(root: string, { folder, command }: Step): Call[] {
  const [, variables = '', program = '', list = '', passed = ''] = CALL.exec(command) ?? [];
  const words = list.replace(/['"]/g, '').split(/\s+/);
  if (!program || words.some((word) => SOME_PACKAGES.test(word))) return [];
  const names = words.filter((word) => !NO_NAME.test(word));
  if (/^(?:run-|npm-run)/.test(program)) {
    // To these, a colon is what a slash is in a path.
    const asPath = (name: string): string => name.replaceAll(':', '/');
    const known = [...scriptsOf(root, folder).keys()];
    return names
      .flatMap((pattern) => known.filter((name) => picomatch.isMatch(asPath(name), asPath(pattern))))
      .map((name) => ({ folder, name, variables, args: '' }));
  }
  const [name = ''] = names;
  const isEverywhere = words.some((word) => EVERY_PACKAGE.test(word));
  // Unlike npm, these two pass on what follows the script's name.
  const args = /^(?:pnpm|yarn)$/.test(program) ? list.slice(list.indexOf(name) + name.length) + passed : passed;
  return (isEverywhere ? workspacesOf(root) : [folder])
    .filter((each) => scriptsOf(root, each).has(name))
    .map((each) => ({ folder: each, name, variables, args: isEverywhere ? passed : args }));
}

const MAX_DEPTH = 8;

function stepsOfCall(root: string, call: Call, isWanted: (command: string) => boolean, depth: number): Step[] {
  const { name, variables, args } = call;
  const scripts = scriptsOf(root, call.folder);
  const texts = [scripts.get(`pre${name}`), `${scripts.get(name) ?? ''}${args}`, scripts.get(`post${name}`)];
  return texts.flatMap((text = '') => {
    let { folder } = call;
    return stepsIn(text).flatMap((written): Step[] => {
      const [, entered] = /^cd ([\w./-]+)$/.exec(written) ?? [];
      if (entered) folder = posix.join(folder, entered);
      if (entered) return [];
      const step = { folder, command: variables + written };
      const calls = depth < MAX_DEPTH ? callsIn(root, step) : [];
      const inner = calls.map((each) => ({ each, steps: stepsOfCall(root, each, isWanted, depth + 1) }));
      const matters = ({ steps }: { steps: Step[] }): boolean => steps.some(({ command }) => isWanted(command));
      if (!inner.some(matters)) return [step];
      return inner.flatMap(({ each, steps }) =>
        matters({ steps })
          ? steps
          : { folder: each.folder, command: `${each.variables}npm run ${shellQuote(each.name)}` },
      );
    });
  });
}

/** What `npm run NAME` does, with its `pre` and `post` scripts. A script that it calls is spelled out if a wanted command is in it. */
export const stepsOf = (root: string, folder: string, name: string, isWanted: (command: string) => boolean): Step[] =>
  scriptsOf(root, folder).has(name) ? stepsOfCall(root, { folder, name, variables: '', args: '' }, isWanted, 0) : [];

/** One line that runs steps in turn, from the root. */
export function lineOf(steps: Step[]): string {
  return steps
    .flatMap(({ folder, command }, index) => {
      const way = posix.relative(`/${steps[index - 1]?.folder ?? '.'}`, `/${folder}`);
      return way ? [`cd ${shellQuote(way)}`, command] : command;
    })
    .join(' && ');
}
