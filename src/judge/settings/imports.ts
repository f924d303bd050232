import { basename, dirname, extname, join } from 'node:path/posix';
import pLimit from 'p-limit';
import type { Node } from 'web-tree-sitter';
import { isTestFile, languageOf } from '../guards/file-kinds.ts';
import { loadGrammars, parse } from '../guards/source/parser.ts';
import { field } from '../guards/source/source.ts';
import type { Tree } from './tree.ts';

const JS_ENDINGS = ['.js', '.cjs', '.mjs', '.jsx', '.ts', '.cts', '.mts', '.tsx'];
/** Changes are judged side by side, and the parser must be started only once. */
const oneLoad = pLimit(1);
const LOADS = /^(import|require|require\.resolve)$/;

/** The files that a module's relative imports may mean. TypeScript spells `a.ts` as `a.js`. */
function javaScriptFiles(path: string, root: Node): string[] {
  return root.descendantsOfType(['import_statement', 'export_statement', 'call_expression']).flatMap((node) => {
    const isLoad = LOADS.test(field(node, 'function')?.text ?? '');
    const specifier = (isLoad ? field(node, 'arguments')?.firstNamedChild : field(node, 'source'))?.text.slice(1, -1);
    if (!specifier?.startsWith('.')) return [];
    const base = join(dirname(path), specifier);
    return [base.replace(/\.[cm]?jsx?$/, ''), join(base, 'index')].flatMap((stem) =>
      JS_ENDINGS.map((ending) => stem + ending),
    );
  });
}

function pythonFiles(path: string, root: Node): string[] {
  return root.descendantsOfType(['import_statement', 'import_from_statement']).flatMap((node) => {
    const from = field(node, 'module_name')?.text ?? '';
    const dots = /^\.*/.exec(from)?.[0].length ?? 0;
    const folders = dots > 0 ? [join(dirname(path), '../'.repeat(dots - 1))] : [dirname(path), '.', 'src'];
    const names = node.childrenForFieldName('name').map((name) => `${from}.${(field(name, 'name') ?? name).text}`);
    return folders.flatMap((folder) =>
      [from, ...names]
        .map((name) => join(folder, ...name.split('.')))
        .flatMap((stem) => [`${stem}.py`, `${stem}/__init__.py`]),
    );
  });
}

/** The project's own files that one imports. */
async function importsOf(path: string, tree: Tree): Promise<string[]> {
  const language = languageOf(path);
  if (language !== 'js' && language !== 'python') return [];
  const text = await tree.read(path);
  // Most settings import only packages, and a grammar takes a moment to load.
  if (language === 'js' && !/['"`]\.[./'"`]/.test(text)) return [];
  await oneLoad(() => loadGrammars([{ path }]));
  const root = parse(path, text);
  const files = root ? (language === 'js' ? javaScriptFiles : pythonFiles)(path, root) : [];
  root?.tree.delete();
  return files.filter((file) => file !== path && tree.paths.has(file));
}

/** What code that is a setting imports, directly or not. */
export class SettingImports {
  readonly #tree: Tree;
  /** Each such file, and the setting that leads to it. A setting leads to itself. */
  readonly #origins: Map<string, string>;

  private constructor(tree: Tree, origins: Map<string, string>) {
    this.#tree = tree;
    this.#origins = origins;
  }

  static async of(settings: string[], tree: Tree): Promise<SettingImports> {
    const origins = new Map(settings.map((path) => [path, path]));
    for (const [path, origin] of origins)
      for (const file of await importsOf(path, tree))
        if (!origins.has(file) && !isProductByPlace(file, origin, tree)) origins.set(file, origin);
    return new SettingImports(tree, origins);
  }

  /** The setting that imports a file, unless the product's code does too. */
  async importerOf(path: string): Promise<string | undefined> {
    const origin = this.#origins.get(path);
    return origin && !(await this.#isProduct(path, new Set())) ? origin : undefined;
  }

  /** Only tests may import the product's entry point, so they count too, except for a helper of their own. */
  async #isProduct(path: string, seen: Set<string>): Promise<boolean> {
    if (seen.has(path) || this.#origins.get(path) === path) return false;
    seen.add(path);
    const name = basename(path, extname(path));
    // An index is imported by its folder, which may be spelled `..`.
    const words = /^(index|__init__)$/.test(name)
      ? [name, basename(dirname(path)), "..'", '.."', "../'", '../"']
      : [name];
    for (const word of words)
      for (const file of await this.#tree.search(word)) {
        if ((isTestFile(file) && isTestFile(path)) || !(await importsOf(file, this.#tree)).includes(path)) continue;
        if (!this.#origins.has(file) || (await this.#isProduct(file, seen))) return true;
      }
    return false;
  }
}

/** What a test imports from outside the tests, and a Python package outside them, is the product whoever else imports it. */
function isProductByPlace(path: string, origin: string, tree: Tree): boolean {
  if (isTestFile(path)) return false;
  const isTest = isTestFile(origin) && basename(origin) !== 'conftest.py';
  return isTest || (path.endsWith('.py') && tree.paths.has(join(dirname(path), '__init__.py')));
}
