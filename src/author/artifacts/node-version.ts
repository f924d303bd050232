import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { unlessGone } from '../../sys/files/deletable.ts';
import { readJsonFile } from '../../sys/files/read.ts';
import { valueAt } from '../../sys/text/json.ts';

/** Versions, and ranges with a ceiling, that are below the 20.17 which create-loop needs. */
const TOO_OLD = /^[v^~=]*1?\d(\.\S*)?$|^[v~=]*20\.(1[0-6]|\d)(\.\S*)?$|<\s*(1?\d|20)(\.0)*$|^lts\/[a-h]/i;

const textOf = (path: string): string | undefined => unlessGone(() => readFileSync(path, 'utf8'));
const firstWord = (path: string): unknown => /^\s*([^\s#]+)/m.exec(textOf(path) ?? '')?.[1];

/** The files that actions/setup-node reads, the most exact first. */
const READERS: Record<string, (path: string) => unknown> = {
  '.nvmrc': firstWord,
  '.node-version': firstWord,
  '.tool-versions': (path) => /^\s*node(?:js)?\s+(\S+)/m.exec(textOf(path) ?? '')?.[1],
  'package.json': (path) => valueAt(readJsonFile(path), 'volta.node') ?? valueAt(readJsonFile(path), 'engines.node'),
};

/** The file, from the top of the repository, in which a project names its version of Node. */
export function projectNode(root: string, top: string): { file: string; isTooOld: boolean } | undefined {
  for (const [name, read] of Object.entries(READERS))
    for (const path of [join(root, name), join(top, name)]) {
      const version = read(path);
      if (typeof version === 'string') return { file: relative(top, path), isTooOld: TOO_OLD.test(version.trim()) };
    }
  return undefined;
}
