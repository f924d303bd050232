import type { Finding } from '../../../state/target.ts';
import { likeness, pairAlike, pairUp } from '../pairing.ts';
import { type Definition, definitionsIn, FUNCTIONS, functionAround } from '../source/definitions.ts';
import { ancestorsOf, contains, field, fingerprint, type Source, types, wordsOf } from '../source/source.ts';
import { IMPORTS, isInlinedHelper, isNoLongerUsed, type Sides } from './last-use.ts';

/** A definition has only been renamed if a new one shares this much of its words. */
const ALIKE = 0.5;
/** Such a finding names a function without asking for it to go. */
const ASKS_FOR_AN_EDIT = /complex|too (?:many|long)|missing|annotation|docstring|incompatible|argument \d/i;
/** Such a finding is about where the code is. */
const ASKS_FOR_A_MOVE = /\b(?:files?|modules?|cycle|circular)\b/i;
const VARIABLES = types(
  'variable_declarator pair assignment public_field_definition type_alias type_alias_declaration type_item var_spec',
);

const wordsIn = ({ source, node }: Definition): string[] => wordsOf(source.textOf(node));

/** A callback is part of the code that passes it, and the methods of a Rust trait are for the compiler to ask for. */
function isIncidental({ node }: Definition): boolean {
  const [parent, owner] = [node.parent, node.parent?.parent];
  if (parent?.type === 'arguments' || owner?.type === 'object_creation_expression' || field(owner, 'trait'))
    return true;
  const nearest = ancestorsOf(node).find(({ type }) => type.startsWith('argument') || FUNCTIONS.includes(type));
  return Boolean(nearest?.type.startsWith('argument')) && functionAround(node) !== undefined;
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

/** The definitions that leave their place: `needless`, `lost`, or `carried` elsewhere with a finding unfixed. */
export function vanished(
  files: Sides[],
  findings: Finding[] = [],
): Record<'needless' | 'lost' | 'carried', Definition[]> {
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
  // A failing test names no code, so its fix could otherwise never replace any.
  const fixesTests = findings.length > 0 && findings.every(({ test }) => test);
  const needless = fixesTests ? removed.filter((each) => named.includes(each) || isNoLongerUsed(each, files)) : named;
  const excused = removed.filter((each) => {
    const now = nowOf.get(each.source) as Source;
    return (
      needless.includes(each) || isIncidental(each) || isBoundAnew(each, now) || isInlinedHelper(each, files, findings)
    );
  });
  const isExcused = (each: Definition): boolean =>
    excused.some(({ source, node }) => source === each.source && contains(node, each.node)) ||
    named.some(({ source, name }) => source === each.source && name === each.name);
  const carried = pairs.filter((pair) => takesFinding(pair, findings)).map(([was]) => was);
  return { needless, carried, lost: removed.filter((each) => !isExcused(each)) };
}
