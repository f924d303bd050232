import { basename, dirname, extname, join } from 'node:path/posix';
import pLimit from 'p-limit';
import type { Node } from 'web-tree-sitter';
import { isTestFile, languageOf } from '../guards/file-kinds.ts';
import { loadGrammars, parse } from '../guards/source/parser.ts';
import { field } from '../guards/source/source.ts';
import { isConfigurationCode } from './names.ts';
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

/** What a test imports from outside the tests, and a Python package outside them, is the product whoever else imports it. */
function isProductByPlace(path: string, origin: string, tree: Tree): boolean {
  if (isTestFile(path)) return false;
  const isTest = isTestFile(origin) && !isConfigurationCode(origin);
  return isTest || (path.endsWith('.py') && tree.paths.has(join(dirname(path), '__init__.py')));
}

/** The files that may import one. Only tests may import the product's entry point, so they count, except for a helper of their own. */
async function mayImport(path: string, tree: Tree): Promise<string[]> {
  const isIndex = /^(index|__init__)\./.test(basename(path));
  const name = isIndex ? basename(dirname(path)) : basename(path, extname(path));
  // From inside its folder, an index is spelled with dots alone.
  const inside = isIndex
    ? [...tree.paths].filter((file) => file.startsWith(path.slice(0, -basename(path).length)))
    : [];
  const mentions = await tree.search(languageOf(path) === 'js' ? `/${name}` : name);
  return [...new Set([...mentions, ...inside])].filter(
    (file) => file !== path && languageOf(file) === languageOf(path) && !(isTestFile(file) && isTestFile(path)),
  );
}

/** A name that more files than this mention is taken for the product's, which bounds the parsing. */
const MAX_CANDIDATES = 30;

/** By path: a file that was last seen to import it. That seldom changes, so asking it first saves a search at each commit. */
const lastImporter = new Map<string, string>();

/** Whether a file that is not one of `settings` imports `path`. */
async function hasOtherImporter(path: string, settings: Map<string, string>, tree: Tree): Promise<boolean> {
  const imports = async (file: string): Promise<boolean> =>
    !settings.has(file) && (await importsOf(file, tree)).includes(path);
  const last = lastImporter.get(path);
  if (last && (await imports(last))) return true;
  const candidates = (await mayImport(path, tree)).filter((file) => !settings.has(file));
  for (const file of candidates.slice(0, MAX_CANDIDATES)) {
    if (!(await imports(file))) continue;
    lastImporter.set(path, file);
    return true;
  }
  return candidates.length > MAX_CANDIDATES;
}

/** The files that only `settings` import, directly or not, each with the setting that leads to it. A setting leads to itself. */
export async function importedOnlyBy(settings: string[], tree: Tree): Promise<Map<string, string>> {
  const origins = new Map(settings.map((path) => [path, path]));
  // A file that another importer keeps out is asked about again if that importer turns out to be a setting.
  for (const [path, origin] of origins)
    for (const file of await importsOf(path, tree)) {
      if (origins.has(file) || isProductByPlace(file, origin, tree)) continue;
      if (!(await hasOtherImporter(file, origins, tree))) origins.set(file, origin);
    }
  return origins;
}
