import { basename, dirname, join } from 'node:path/posix';
import picomatch from 'picomatch';
import { isObject, valueAt } from '../../sys/text/json.ts';
import { isTestFile, languageOf } from '../guards/file-kinds.ts';
import { type Invocation, invocationsIn } from './invocation.ts';
import { recipesFor } from './makefile.ts';
import type { Tree } from './tree.ts';

const TOOLING = /(^|\/)(scripts?|tools?|tasks|hack|ci|\.[^/]+)\//;
/** As in `"$(dirname "$0")/lib.sh"` or `$PWD/lint.sh`. */
const FOLDER_VARIABLE = /^\$(\(.*\)|\{.*\}|\w+)\//;

/** Where some shell text runs. */
interface Place {
  folder: string;
  /** The script file that holds it, if one does. */
  script?: string;
}

function packageScriptsIn(manifest: string): [name: string, text: unknown][] {
  try {
    const scripts = valueAt(JSON.parse(manifest), 'scripts');
    return isObject(scripts) ? Object.entries(scripts) : [];
  } catch {
    return [];
  }
}

/** What a script file starts may be the program that it tests or measures, so only its helpers count. */
function isHelper(path: string, script: string, isSourced = false): boolean {
  return TOOLING.test(path) || (isSourced && (!isTestFile(script) || isTestFile(path)));
}

/**
 * The files that `commands` execute or name as settings in the folder `root`, directly or through package scripts and make targets. Some
 * may not exist: `python -m mypy` would run a `mypy.py` that a worker had added.
 */
export async function scriptsRunBy(commands: string[], root: string, tree: Tree): Promise<Set<string>> {
  const found = new Set<string>();
  const seen = new Set<string>();

  async function follow(text: string, start: Place): Promise<void> {
    const key = `${start.folder}\0${text}`;
    if (seen.has(key)) return;
    seen.add(key);
    // A `cd` may have ended with its subshell, so each folder so far is tried.
    const folders = [start.folder];
    for (const invocation of invocationsIn(text)) {
      if (invocation.kind === 'cd')
        folders.push(...[start.folder, folders.at(-1) as string].map((from) => join(from, invocation.folder)));
      else for (const folder of new Set(folders)) await enter(invocation, { ...start, folder });
    }
  }

  async function addFile(path: string, { folder, script }: Place, isSourced?: boolean): Promise<void> {
    if (found.has(path) || (script && !isHelper(path, script, isSourced))) return;
    found.add(path);
    const text = await tree.read(path);
    if (isSourced || languageOf(path, text) === 'shell') await follow(text, { folder, script: path });
  }

  async function enter(invocation: Exclude<Invocation, { kind: 'cd' }>, place: Place): Promise<void> {
    const { folder, script } = place;
    switch (invocation.kind) {
      case 'shell text':
        return follow(invocation.text, place);
      case 'file': {
        const path = invocation.path.replace(FOLDER_VARIABLE, '');
        const spellings = [folder, ...(script ? [dirname(script)] : [])].flatMap((from) =>
          ['', '.js', '/index.js', '/main.go'].map((ending) => join(from, path + ending)),
        );
        return addFile(
          spellings.find((each) => tree.paths.has(each)) ?? join(folder, path),
          place,
          invocation.isSourced,
        );
      }
      case 'settings':
        found.add(join(folder, invocation.path));
        return;
      case 'python module': {
        const path = join(folder, invocation.name.replaceAll('.', '/'));
        for (const file of [`${path}.py`, `${path}/__main__.py`])
          await addFile(file, tree.paths.has(file) ? place : { folder });
        return;
      }
      case 'package script': {
        const manifests = invocation.folder
          ? [join(folder, invocation.folder, 'package.json')]
          : [...tree.paths].filter((path) => basename(path) === 'package.json');
        const isRun = picomatch(`{pre,post,}${invocation.name}`);
        for (const manifest of manifests)
          for (const [name, text] of packageScriptsIn(await tree.read(manifest)))
            if (isRun(name)) await follow(String(text), { folder: dirname(manifest) });
        return;
      }
      case 'make': {
        const within = join(folder, invocation.folder);
        for (const name of invocation.file ? [invocation.file] : ['GNUmakefile', 'makefile', 'Makefile']) {
          found.add(join(within, name));
          for (const recipe of recipesFor(await tree.read(join(within, name)), invocation.targets))
            await follow(recipe, { folder: within });
        }
      }
    }
  }

  for (const command of commands) await follow(command, { folder: root });
  return found;
}
