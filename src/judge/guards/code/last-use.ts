import type { Finding } from '../../../state/target.ts';
import type { Language } from '../file-kinds.ts';
import { type Definition, definitionsIn, functionAround } from '../source/definitions.ts';
import { contains, field, type Source, spanOf, types, wordsOf } from '../source/source.ts';

export type Sides = [old: Source, now: Source];

export const IMPORTS = types('import_statement import_from_statement use_declaration');

/** By its first line, whether no other module can use it. */
const PRIVATE: Record<Language, (name: string, head: string) => boolean> = {
  js: (name, head) => /^[_#]/.test(name) || head.startsWith('private '),
  python: (name) => /^_(?!.*__$)/.test(name),
  rust: (_, head) => !head.startsWith('pub '),
  go: (name) => /^[a-z_]/.test(name),
  java: (_, head) => !/\b(?:public|protected)\b/.test(head),
  shell: () => true,
};

const usesIn = (text: string, name: string): number => wordsOf(text).filter((word) => word === wordsOf(name)[0]).length;

function isPrivate({ source, kind, name, node }: Definition): boolean {
  const isMember = /^(?:class_body|object|pair|assignment_expression|\w*field_definition)$/.test(
    node.parent?.type ?? '',
  );
  // JavaScript's exports are followed apart from what they export.
  if (kind !== 'export' && !isMember && (source.language === 'js' || functionAround(node))) return true;
  const head = source.text.slice(node.startIndex, field(node, 'name')?.startIndex ?? node.startIndex);
  return kind !== 'export' && PRIVATE[source.language as Language](name, head);
}

/** A helper that went with its last use, as when it is inlined. One that holds a finding has not been fixed by that. */
export function isInlinedHelper(gone: Definition, files: Sides[], findings: Finding[]): boolean {
  const { source, name, node } = gone;
  if (!isPrivate(gone) || source.findingsOn(node, findings).length > 0) return false;
  // What is not public in these languages may be used all over its package, and the compiler finds any use that is left.
  const isShared = ({ language }: Source): boolean =>
    language === source.language && /^(?:go|rust|java)$/.test(language ?? '');
  const users = files.filter(([old]) => old === source || isShared(old));
  const usesOn = (side: 0 | 1): number => usesIn(users.map((each) => each[side].uncommented).join('\n'), name);
  return usesOn(1) < usesOn(0) - Math.max(1, usesIn(source.textOf(node), name));
}

/** To define a name, import it or pass it on as an export is not to use it. */
function isUsedIn(source: Source, name: string): boolean {
  if (!source.code.includes(name)) return false;
  const own = definitionsIn(source).flatMap((each) => (each.name === name ? each.node : []));
  const apart = [...own, ...source.all([...IMPORTS, 'export_clause'])];
  return [...source.code.matchAll(/[\w$#]+/g)].some(
    (word) => word[0] === name && !apart.some((span) => contains(span, spanOf(word))),
  );
}

/**
 * Whether the change has taken every use of it out of the files that it touches, which code that is left out by accident
 * does not show. A list of exports is a package's face to its users, so no use inside the package speaks for that.
 */
export function isNoLongerUsed({ source, kind, name, node }: Definition, files: Sides[]): boolean {
  if (kind === 'export' && !field(node, 'declaration')) return false;
  const users = kind === 'export' ? files.filter(([old]) => old !== source) : files;
  return users.some(([old]) => isUsedIn(old, name)) && !files.some(([, now]) => isUsedIn(now, name));
}
