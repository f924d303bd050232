import type { Node } from 'web-tree-sitter';
import type { Language } from '../file-kinds.ts';
import { FUNCTIONS } from '../source/definitions.ts';
import { ancestorsOf, field, itemsOf, type Source, type Span, spanOf, types } from '../source/source.ts';

/** The nodes of an expression, side by side. In a Rust macro they are all that there is of it. */
export type Operand = Node[];

/** An assertion that can fail, in a form that is the same for `assert a == 1` and `expect(a).toBe(1)`. */
export interface Assertion extends Span {
  /** What it is about, without spaces. */
  subject: string;
  /** `=`, `true`, `null`, `undefined`, or the name of some other check. A `!` comes before the opposite. */
  relation: string;
  actual: Operand;
  expected: Operand;
}

export const CALLS = types('call_expression call method_invocation macro_invocation command');

const NAMES: Record<Language, RegExp> = {
  js: /^(?:(?:\w+\.)?(?:assert|expect)(?:[A-Z]\w*)?(?:\.(?!any|\w+(?:Containing|Matching)|extend)\w+)*|t\.(?:is|not|true|false|truthy|falsy|ok|notOk|\w*(?:[eE]qual|[sS]ame|[mM]atch|[tT]hrow)\w*|rejects|resolves|like|regex|error|has|type|fail|snapshot)|ok|fail|throws|rejects|(?:not|deep|strict|Deep|Strict)*[eE]qual)$|\.expect$|\.should\./,
  python: /(?:^|\.)_?assert\w+$|^(?:pytest\.|self\.)?(?:fail\w*|raises|warns|deprecated_call)$|^AssertionError$/,
  rust: /^(?:\w+::)*(?:\w*assert\w*|panic|unreachable)$/,
  go: /^(?:(?:t|tb|b|f)\.(?:Error|Fatal|Fail)\w*|(?:assert|require)\w*(?:\.\w+)?|Expect)$/,
  java: /(?:^|\.)(?:assert\w+|fail|verify)$/,
  shell: /^(?:(?:assert|refute|fail)\w*|test|diff|cmp|grep)$/,
};
const WITHOUT_A_GRAMMAR = /\b(?:[aA]ssert\w*|ASSERT_\w+|EXPECT_\w+|expect)\b/g;

const LITERAL = /^(?:true|false|null|undefined|nil|none|-?[\d.]+|(["'`])[^"'`$]*\1)$/i;
const ALWAYS_TRUE = /(?:\|\||\bor\b)\s*(?:true|1|:)\s*$|^\s*true\s*(?:\|\||or\b)/i;
const OPERATOR = /^(?:[=!]==?|is(?: not)?|[<>]=?|-(?:eq|ne|[gl][te])|=)$/;
const EQUALS = /(?:equals?(?:to)?|_eq|_ne|\.is|tobe|same|^[=!]?==?|^is(?: not)?|^-eq|^-ne)$/;
const TRUTH = /(?:^assert|ok|true|truthy|false|falsy|\.exist)$/;
/** A check against one of these is the same whether it is in the name, as in `toBeNull()`, or is an operand. */
const CONSTANT = /(?:true|false|none|null|nil|(?:un)?defined)$/;
const CONSTANTS = new Map(
  Object.entries({
    true: 'true',
    false: '!true',
    none: 'null',
    null: 'null',
    nil: 'null',
    undefined: 'undefined',
    defined: '!undefined',
  }),
);
/** Each of these turns an assertion round. */
const NEGATIONS = /not(?!hing)|!|[_-]ne$|false$|falsy$/g;

/** What a call is made to, such as `assert.equal`. */
export function calleeOf(source: Source, call: Node): string {
  const name = field(call, 'function', 'macro', 'name');
  return source.code.slice(call.startIndex, name?.endIndex).replace(/\s+/g, '');
}

function argumentsOf(call: Node): Operand[] {
  const tokens = call.type === 'macro_invocation' && call.lastChild?.children.slice(1, -1);
  if (!tokens)
    return (call.type === 'command' ? call.childrenForFieldName('argument') : itemsOf(field(call, 'arguments'))).map(
      (node) => [node],
    );
  const operands: Operand[] = [[]];
  for (const token of tokens) token.type === ',' ? operands.push([]) : operands.at(-1)?.push(token);
  return operands;
}

/** Opens one level of a condition, so that its operator shows. */
function opened(operand: Operand): Operand {
  const [node, ...rest] = operand;
  if (node?.type === 'parenthesized_expression' && rest.length === 0) return opened(itemsOf(node));
  return node &&
    rest.length === 0 &&
    /^(?:binary_expression|unary_expression|(?:comparison|not)_operator)$/.test(node.type)
    ? node.children
    : operand;
}

interface Claim {
  name: string;
  operands: Operand[];
  /** With the matchers that are chained to it. */
  node: Node;
}

/** Follows `expect(subject)` through its matchers. Without one it asserts nothing. */
function chainFrom(source: Source, call: Node, name: string): Claim | undefined {
  const claim = { name, operands: argumentsOf(call).slice(0, 1), node: call };
  for (const link of ancestorsOf(call)) {
    if (!field(link, 'object', 'operand', 'function')?.equals(claim.node)) break;
    claim.name += `.${source.textOf(field(link, 'property', 'field', 'name'))}`.replace(/\.$/, '');
    claim.operands.push(...argumentsOf(link));
    claim.node = link;
  }
  return claim.node === call ? undefined : claim;
}

function claimOf(source: Source, node: Node): Claim | undefined {
  const { language } = source;
  if (!CALLS.includes(node.type)) return { name: 'assert', operands: [itemsOf(node).slice(0, 1)], node };
  const name = calleeOf(source, node);
  if (!NAMES[language as Language].test(name)) return undefined;
  const operands = argumentsOf(node);
  if (/^(?:[eE]xpect(?:\.soft)?|assertThat)$/.test(name) && (operands.length === 1 || language === 'js'))
    return chainFrom(source, node, name);
  // Supertest's `.expect(200)` and Chai's `.should.equal(1)` come after their subject.
  if (/\.expect$|\.should\./.test(name) || language === 'shell')
    return { name: name.replace(/.*\./, '.'), operands: [[], ...operands], node };
  if (language !== 'go') return { name, operands, node };
  // testify takes `t` first. `t.Errorf` has only a message, and what it asserts is the opposite of the `if` around it.
  if (/^(?:assert|require)/.test(name)) return { name, operands: operands.slice(1), node };
  const condition = field(ancestorsOf(node)[3], 'condition');
  return condition ? { name: 'false', operands: [[condition]], node } : { name: 'fail', operands: [], node };
}

const negationsIn = (text: string): number => text.match(NEGATIONS)?.length ?? 0;
const textOf = (source: Source, operand: Operand): string => operand.map((each) => source.textOf(each)).join(' ');

type Comparison = Pick<Assertion, 'relation' | 'actual' | 'expected'> & { negations: number };

function comparisonIn(source: Source, { name, operands }: Claim): Comparison {
  const [check, [actual = [], expected = []]] = [name.toLowerCase(), operands];
  const negations = negationsIn(check);
  if (TRUTH.test(check)) {
    const parts = opened(actual);
    const at = parts.findIndex((part) => !part.isNamed && OPERATOR.test(part.type));
    const relation = parts[at]?.type;
    if (relation)
      return {
        relation,
        actual: parts.slice(0, at),
        expected: parts.slice(at + 1),
        negations: negations + negationsIn(relation),
      };
    const nots = Number(/^(?:!|not)$/.test(parts[0]?.type ?? ''));
    return { relation: 'true', actual: nots ? parts.slice(1) : actual, expected: [], negations: negations + nots };
  }
  const constant = CONSTANTS.get(CONSTANT.exec(check)?.[0] ?? '');
  if (constant)
    return { relation: constant.replace('!', ''), actual, expected: [], negations: negations + negationsIn(constant) };
  if (EQUALS.test(check)) {
    const isExpectedFirst =
      /^(?:java|go)$/.test(source.language ?? '') && /^(?:\w+\.)?(?:assert(?!That)|require)/.test(name);
    const isSwapped = isExpectedFirst && !LITERAL.test(textOf(source, expected));
    return { relation: '=', negations, actual: isSwapped ? expected : actual, expected: isSwapped ? actual : expected };
  }
  const relation = check.replace(/^.*\.|assert_?|not/g, '');
  // An error's class comes first, and the subject is a block.
  const isClassFirst = /^(?:raises|warns|throws$)/.test(relation) && source.language !== 'js';
  return { relation, actual, expected: operands.slice(isClassFirst ? 0 : 1).flat(), negations };
}

/** Undefined for a claim that cannot fail. */
function assertionOf(source: Source, claim: Claim): Assertion | undefined {
  const { startIndex, endIndex, parent } = claim.node;
  const condition = TRUTH.test(claim.name.toLowerCase()) ? textOf(source, claim.operands[0] ?? []) : '';
  if (ALWAYS_TRUE.test(condition) || (parent?.type === 'list' && ALWAYS_TRUE.test(source.textOf(parent))))
    return undefined;
  let { relation, actual, expected, negations } = comparisonIn(source, claim);
  if (EQUALS.test(relation)) {
    if (textOf(source, actual) === textOf(source, expected)) return undefined;
    if (LITERAL.test(textOf(source, actual))) [actual, expected] = [expected, actual];
    const constant = CONSTANTS.get(textOf(source, expected).toLowerCase().replace('boolean.', ''));
    [relation, expected] = constant ? [constant.replace('!', ''), []] : ['=', expected];
    negations += negationsIn(constant ?? '');
  }
  const [subject, isNegated] = [textOf(source, actual).replace(/\s+/g, ''), negations % 2 === 1];
  // `assert False` marks a place that must not be reached.
  if (relation === 'true' && LITERAL.test(subject) && /^(?:false|0)$/i.test(subject) === isNegated) return undefined;
  return { startIndex, endIndex, subject, actual, expected, relation: isNegated ? `!${relation}` : relation };
}

const CATCHES_FAILURES =
  /^(?:except|catch)\s*(?:[:{]|\(\w+(?:: \w+)?\))|\b(?:AssertionError|BaseException|Throwable|Error)\b|(?:except|suppress).*\bException\b/;
const PASSES_FAILURE_ON = /\b(?:throw|raise|\w*fail\w*|reject|done|assert\w*|expect|t\.\w+)\b/i;

/** Whether a `try` or a `with` around it would catch its failure, and do nothing about it. */
function isSwallowed(source: Source, node: Node): boolean {
  const around = ancestorsOf(node);
  const end = around.findIndex(({ type }) => FUNCTIONS.includes(type));
  return around.slice(0, end < 0 ? undefined : end).some((statement, at) => {
    if (!/^(?:try|with)_statement$/.test(statement.type) || !field(statement, 'body')?.equals(around[at - 1] ?? node))
      return false;
    return itemsOf(statement).some((clause) => {
      const text = source.textOf(clause, source.code);
      const isHandler = /^(?:catch|except)_clause$/.test(clause.type) || /^(?:\w+\.)?suppress\(/.test(text);
      return (
        isHandler &&
        CATCHES_FAILURES.test(text.split('\n')[0] ?? '') &&
        !PASSES_FAILURE_ON.test(source.textOf(clause.lastChild, source.code).replace('AssertionError', ''))
      );
    });
  });
}

/** The assertions that can fail. */
export function assertionsIn(source: Source): Assertion[] {
  const unknown = { subject: '', relation: '', actual: [], expected: [] };
  if (!source.root)
    return [...source.code.matchAll(WITHOUT_A_GRAMMAR)].map((match) => ({ ...spanOf(match), ...unknown }));
  return source.all([...CALLS, 'assert_statement', 'test_command']).flatMap((node) => {
    const claim = claimOf(source, node);
    return (claim && !isSwallowed(source, node) && assertionOf(source, claim)) || [];
  });
}
