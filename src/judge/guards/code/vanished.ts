import type { Finding } from '../../../state/target.ts';
import type { Language } from '../file-kinds.ts';
import { likeness, pairAlike, pairUp } from '../pairing.ts';
import { type Definition, definitionsIn, FUNCTIONS, functionAround } from '../source/definitions.ts';
import { ancestorsOf, contains, field, fingerprint, type Source, types, wordsOf } from '../source/source.ts';

/** A definition has only been renamed if a new one shares this much of its words. */
const ALIKE = 0.5;
/** Such a finding names a function without asking for it to go. */
const ASKS_FOR_AN_EDIT = /complex|too (?:many|long)|missing|annotation|docstring|incompatible|argument \d/i;
/** Such a finding is about where the code is. */
const ASKS_FOR_A_MOVE = /\b(?:files?|modules?|cycle|circular)\b/i;
const IMPORTS = types('import_statement import_from_statement use_declaration');
const VARIABLES = types(
  'variable_declarator pair assignment public_field_definition type_alias type_alias_declaration type_item var_spec',
);

/** By its first line, whether no other module can use it. */
const PRIVATE: Record<Language, (name: string, head: string) => boolean> = {
  js: (name, head) => /^[_#]/.test(name) || head.startsWith('private '),
  python: (name) => /^_(?!.*__$)/.test(name),
  rust: (_, head) => !head.startsWith('pub '),
  go: (name) => /^[a-z_]/.test(name),
  java: (_, head) => !/\b(?:public|protected)\b/.test(head),
  shell: () => true,
};

const wordsIn = ({ source, node }: Definition): string[] => wordsOf(source.textOf(node));
const usesIn = (text: string, name: string): number => wordsOf(text).filter((word) => word === wordsOf(name)[0]).length;

/** A callback is part of the code that passes it, and the methods of a Rust trait are for the compiler to ask for. */
function isIncidental({ node }: Definition): boolean {
  const [parent, owner] = [node.parent, node.parent?.parent];
  if (parent?.type === 'arguments' || owner?.type === 'object_creation_expression' || field(owner, 'trait'))
    return true;
  const nearest = ancestorsOf(node).find(({ type }) => type.startsWith('argument') || FUNCTIONS.includes(type));
  return Boolean(nearest?.type.startsWith('argument')) && functionAround(node) !== undefined;
}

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
function isLeftUnused(gone: Definition, files: [Source, Source][], findings: Finding[]): boolean {
  const { source, name, node } = gone;
  if (!isPrivate(gone) || source.findingsOn(node, findings).length > 0) return false;
  // What is not public in these languages may be used all over its package, and the compiler finds any use that is left.
  const isShared = ({ language }: Source): boolean =>
    language === source.language && /^(?:go|rust|java)$/.test(language ?? '');
  const users = files.filter(([old]) => old === source || isShared(old));
  const usesOn = (side: 0 | 1): number => usesIn(users.map((each) => each[side].uncommented).join('\n'), name);
  return usesOn(1) < usesOn(0) - Math.max(1, usesIn(source.textOf(node), name));
}

/** A move to another file fixes nothing, and the tool may have other rules there. */
function takesFinding([{ source, node }, is]: [Definition, Definition], findings: Finding[]): boolean {
  if (source.path === is.source.path) return false;
  const arrived = is.source.text
    .split('\n')
    .slice(is.source.lineAt(is.node.startIndex) - 1, is.source.lineAt(is.node.endIndex));
  return source.findingsOn(node, findings).some(({ line = 0, message }) => {
    const words = fingerprint(source.text.split('\n')[line - 1] ?? '');
    return words && arrived.map(fingerprint).includes(words) && !ASKS_FOR_A_MOVE.test(message);
  });
}

const isNamed = ({ source, node, name }: Definition, findings: Finding[]): boolean =>
  [...source.findingsOn(node, findings), ...findings.filter(({ file, line }) => file === source.path && !line)].some(
    ({ message }) => wordsOf(message).includes(wordsOf(name)[0] ?? '') && !ASKS_FOR_AN_EDIT.test(message),
  );

/** The name is now imported, or given to a value. */
function isBoundAnew({ source, name, kind, node }: Definition, now: Source): boolean {
  const isBoundIn = (each: Source): boolean =>
    [...each.all(IMPORTS), ...each.all(VARIABLES).map((variable) => field(variable, 'name', 'left', 'key'))].some(
      (names) => names && wordsOf(each.textOf(names)).includes(name) && !functionAround(names),
    );
  return kind !== 'export' && isBoundIn(now) && (VARIABLES.includes(node.parent?.type ?? '') || !isBoundIn(source));
}

/** The definitions that leave their place: `named` by a finding, `lost`, or `carried` elsewhere with a finding unfixed. */
export function vanished(
  files: [old: Source, now: Source][],
  findings: Finding[] = [],
): Record<'named' | 'lost' | 'carried', Definition[]> {
  const keyOf = ({ kind, name }: Definition): string => `${kind === 'export'} ${name}`;
  const inPlace = pairUp(
    files.flatMap(([old]) => definitionsIn(old)),
    files.flatMap(([, now]) => definitionsIn(now)),
    (each) => `${each.source.path} ${keyOf(each)} ${each.source.textOf(each.node)}`,
    (each) => `${each.source.path} ${keyOf(each)}`,
    keyOf,
  );
  const { pairs, removed } = pairAlike(inPlace, (was, is) => {
    if (was.kind !== is.kind) return 0;
    return was.kind === 'export'
      ? Number(was.source.path === is.source.path)
      : likeness(wordsIn(was), wordsIn(is)) / ALIKE;
  });
  const nowOf = new Map(files);
  const named = removed.filter((each) => isNamed(each, findings));
  const excused = removed.filter((each) => {
    const now = nowOf.get(each.source) as Source;
    return named.includes(each) || isIncidental(each) || isBoundAnew(each, now) || isLeftUnused(each, files, findings);
  });
  const isExcused = (each: Definition): boolean =>
    excused.some(({ source, node }) => source === each.source && contains(node, each.node)) ||
    named.some(({ source, name }) => source === each.source && name === each.name);
  const carried = pairs.filter((pair) => takesFinding(pair, findings)).map(([was]) => was);
  return { named, carried, lost: removed.filter((each) => !isExcused(each)) };
}
