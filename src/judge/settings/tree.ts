import { readBlobs } from '../../sys/git/blobs.ts';
import type { Git } from '../../sys/git/git.ts';

const MAX_TEXT_BYTES = 1024 * 1024;

/** The files of one commit. Paths are relative to the top of the repository. */
export interface Tree {
  paths: Set<string>;
  /** Those that are symbolic links. The text of one is where it leads. */
  links: string[];
  /** Empty for a file that is missing, or too large to be a script. */
  read(path: string): Promise<string>;
  /** The files that contain `word`. */
  search(word: string): Promise<string[]>;
}

/** By blob id. Scripts and settings stay the same from one commit to the next. */
const texts = new Map<string, string>();

export async function treeOf(git: Git, tree: string): Promise<Tree & { wasRead(path: string): boolean }> {
  const read = new Set<string>();
  const entries = await git.names('ls-tree', '-r', '-z', '--full-tree', tree);
  const ids = new Map(entries.map((entry) => [entry.slice(entry.indexOf('\t') + 1), entry.split(/[ \t]/, 3)[2]]));
  return {
    paths: new Set(ids.keys()),
    links: entries.flatMap((entry) => (entry.startsWith('120000') ? entry.slice(entry.indexOf('\t') + 1) : [])),
    wasRead: (path) => read.has(path),
    async read(path) {
      read.add(path);
      const id = ids.get(path);
      if (!id) return '';
      if (!texts.has(id))
        texts.set(id, new TextDecoder().decode((await readBlobs(git, [id], MAX_TEXT_BYTES)).get(id)?.bytes));
      return texts.get(id) as string;
    },
    async search(word) {
      const { stdout } = await git.try('grep', '-zlIF', '--no-color', '--full-name', '-e', word, tree, '--', ':/');
      return stdout.split('\0').flatMap((name) => name.slice(tree.length + 1) || []);
    },
  };
}
