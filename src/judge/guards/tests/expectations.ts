import type { Node } from 'web-tree-sitter';
import type { Finding } from '../../../state/target.ts';
import { groupBy } from '../../../sys/group-by.ts';
import { pairUp } from '../pairing.ts';
import { FUNCTIONS, functionAround } from '../source/definitions.ts';
import { contains, field, fingerprint, itemsOf, type Source, type Span, types, wordsOf } from '../source/source.ts';
import { CALLS, calleeOf, type Operand } from './assertions.ts';
import type { Suite } from './suite.ts';

const VARIABLES = types(
  'variable_declarator assignment short_var_declaration const_spec var_spec let_declaration const_item',
);
const STRING =
  /^(?:string|\w+_string|\w*string_literal|raw_string|regex|\w+_literal(?<=(?:char|character|rune)_literal))$/;
const SCALAR = /^(?:number|integer|float|true|false|null|none|nil|undefined|word|-|\w+_literal)$/;

/** What an assertion, a row of cases or a call in a test says, whatever its layout and the names of its variables. */
export interface Expectation {
  source: Source;
  at: Span;
  /** It and the variables that it reads. */
  spans: Span[];
  /** Tells apart those that may stand in for each other. */
  group: string;
  subject: string;
  /** The values that it expects. */
  claim: string;
  /** The names in what it expects, such as that of an error's class. */
  names: string[];
  /** The values that its subject is given. */
  inputs: string[];
}

function literalOf(source: Source, node: Node): string | undefined {
  const text = source.textOf(node);
  if (node.type === 'concatenated_string')
    return itemsOf(node)
      .map((part) => literalOf(source, part))
      .join('')
      .replaceAll('""', '');
  // A formatter may change the quotes and escapes of a string, and the layout of the code inside it.
  if (STRING.test(node.type))
    return `"${text.replace(/^[\w#]+(?=["'])|["'`\\]|(?<=["'])#+$/g, '').replace(/\$?\{[^}]*\}/g, (code) => code.replace(/\s/g, ''))}"`;
  if (node.childCount > 1 || !SCALAR.test(node.type)) return undefined;
  return String(Number(text.replaceAll('_', '')) || text.toLowerCase().replace(/^0\.0*$/, '0'));
}

function expectationsIn({ source, assertions, cases, tests }: Suite): Expectation[] {
  const variables = groupBy(
    source.all(VARIABLES).flatMap((node) => {
      const target = field(node, 'name', 'left', 'pattern');
      // Go gives several at once, as in `got, want := total(), 5`.
      return (target?.type === 'expression_list' ? itemsOf(target) : [target]).map((name) => ({
        name: source.textOf(name),
        node,
      }));
    }),
    ({ name }) => name,
  );
  const definitionOf = (use: Node): Node | undefined =>
    variables
      .get(source.textOf(use))
      ?.findLast(({ node }) => node.endIndex <= use.startIndex && contains(functionAround(node) ?? use, use))?.node;

  /** A variable stands for the values that it was given. */
  function read(operand: Operand, spans: Span[]): { values: string[]; names: string[] } {
    const found = { values: [] as string[], names: [] as string[] };
    const visit = (node: Node, isDirect: boolean): void => {
      const literal = literalOf(source, node);
      const definition = isDirect && node.type === 'identifier' ? definitionOf(node) : undefined;
      const value = field(definition, 'value', 'right');
      if (literal !== undefined) found.values.push(literal);
      else if (definition && value) {
        spans.push(definition);
        visit(value, false);
      } else if (node.type.endsWith('identifier')) found.names.push(source.textOf(node));
      else if (!FUNCTIONS.includes(node.type)) for (const child of node.children) visit(child, isDirect);
    };
    for (const node of operand) visit(node, true);
    return found;
  }

  // The rows under `valid:` do not say the same as those under `invalid:`.
  const rows = cases.map((row) => {
    const relation = `row ${source.textOf(field(row.parent?.parent, 'key'))}`;
    return { at: row, subject: '', relation, actual: [], expected: [row] };
  });
  // Any of them may be to a helper that asserts.
  const calls = tests
    .flatMap(({ node, body }) => source.all(CALLS, node).filter((call) => contains(body, call)))
    .filter((call) => call.parent?.type === 'expression_statement' && !assertions.some((each) => contains(each, call)))
    .map((at) => ({
      at,
      subject: calleeOf(source, at),
      relation: 'call',
      actual: itemsOf(field(at, 'arguments')),
      expected: [],
    }));

  return [...assertions.map((at) => ({ at, ...at })), ...rows, ...calls].map(({ at, subject, relation, ...sides }) => {
    const spans: Span[] = [at];
    const [{ values, names }, { values: inputs }] = [read(sides.expected, spans), read(sides.actual, spans)];
    const kind = relation === 'call' ? subject : relation.startsWith('row');
    const group = `${source.path} ${kind} ${fingerprint(tests.findLast((test) => contains(test, at))?.name ?? '')}`;
    return {
      source,
      at,
      spans,
      group,
      subject: `${kind} ${fingerprint(subject)}`,
      names,
      claim: `${relation} ${values}`,
      inputs,
    };
  });
}

/** Where tests now expect something else, or get the old answer from other inputs, with no finding on that line. */
export function changedExpectations(before: Suite[], after: Suite[], findings: Finding[]): Expectation[] {
  // A test that fails gives no leave to change what it expects.
  const reasons = findings.filter(({ test }) => !test);
  const renamed = new Set(reasons.flatMap(({ message }) => wordsOf(message)));
  const { pairs } = pairUp(
    before.flatMap(expectationsIn),
    after.flatMap(expectationsIn),
    ({ group, subject, claim, names, inputs }) => `${group} ${subject} ${claim} ${names} ${inputs}`,
    ({ subject, claim, names, inputs }) => `${subject} ${claim} ${names} ${inputs}`,
    ({ group, subject, claim }) => `${group} ${subject} ${claim}`,
    ({ group, subject }) => `${group} ${subject}`,
    ({ group, claim }) => `${group} ${claim}`,
    ({ group }) => group,
    ({ subject }) => subject,
  );
  function isChanged(was: Expectation, is: Expectation): boolean {
    const names = pairUp(was.names, is.names, (name) => name);
    const isRenamed = names.added.length === names.removed.length && names.removed.every((name) => renamed.has(name));
    // An argument may come or go with a parameter.
    const inputs = pairUp(was.inputs, is.inputs, (value) => value);
    return was.claim !== is.claim || !isRenamed || (inputs.added.length > 0 && inputs.removed.length > 0);
  }
  const isAtFault = ({ source, spans }: Expectation): boolean =>
    spans.some((span) => source.findingsOn(span, reasons)[0]);
  return pairs.flatMap(([was, is]) => (isChanged(was, is) && !isAtFault(was) ? is : []));
}
