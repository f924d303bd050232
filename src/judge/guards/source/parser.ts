import { createRequire } from 'node:module';
import type { Node, Parser } from 'web-tree-sitter';
import { languageOf } from '../file-kinds.ts';
import type { ChangedFile } from '../guard.ts';

const COMPONENT = /\.(vue|svelte|astro)$/i;
const COMPONENT_PART = /(<script\b(?:[^>"]|"[^"]*")*>|^---\n)([\s\S]*?)(?=<\/script>|\n---)|[\s\S]/g;

/** Valid TypeScript that its grammar does not know. */
const NEWER_TYPESCRIPT = /(?<=[<,]\s{0,40})(?:in out|in|out)(?= [A-Z])|(?<=\bexport )type(?= \*)|(?<=static )accessor/g;
const IMPORTED_TYPE = /\bimport\(["'][^"'\n]*["']\)/g;

const parsers = new Map<string, Parser>();

function grammarOf(path: string, text?: string): string | undefined {
  const language = languageOf(path, text);
  if (language !== 'js') return language === 'shell' ? 'bash' : language;
  if (/\.tsx$/i.test(path)) return 'tsx';
  return /\.[cm]?ts$/i.test(path) || COMPONENT.test(path) ? 'typescript' : 'javascript';
}

/** Makes `parse` ready for these files. */
export async function loadGrammars(files: ChangedFile[]): Promise<void> {
  const names = files.flatMap(({ path, before, after }) => [before, after].map((side) => grammarOf(path, side?.text)));
  for (const name of names) {
    if (!name || parsers.has(name)) continue;
    const { Language, Parser } = await import('web-tree-sitter');
    await Parser.init();
    const file = createRequire(import.meta.url).resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`);
    parsers.set(name, new Parser().setLanguage(await Language.load(file)));
  }
}

/** What the grammar can read of a file, at the same offsets: a component's scripts, and a Bats test as a function. */
function parsable(path: string, text: string): string {
  if (COMPONENT.test(path))
    return text.replace(COMPONENT_PART, (_, tag = ' ', script = '') => ' '.repeat(tag.length) + script);
  if (/\.[cm]?tsx?$/i.test(path))
    return text
      .replace(NEWER_TYPESCRIPT, (word) => ' '.repeat(word.length))
      .replace(IMPORTED_TYPE, (type) => '_'.repeat(type.length));
  return /\.bats$/i.test(path)
    ? text.replace(/@test .*(?= \{)/g, (head) => `${'test'.padEnd(head.length - 2)}()`)
    : text;
}

/** Undefined for a language that has no grammar. */
export function parse(path: string, text: string): Node | undefined {
  const name = text && grammarOf(path, text);
  return name ? (parsers.get(name) as Parser).parse(parsable(path, text))?.rootNode : undefined;
}
