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
  /** `=` compares the subject with a value, and `true` only asks that it be there. A `!` comes before the opposite. */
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
const TRUTH = /(?:^assert|ok|true|truthy|false|falsy|(?:none|null|nil|defined|\.exist))$/;
/** Each of these turns an assertion round. */
const NEGATIONS = /not(?!hing)|^!=|[_-]ne$|false$|falsy$|(?:none|null|nil|undefined)$/g;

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

/** Undefined for a claim that cannot fail. */
function normalized(source: Source, { name, operands, node }: Claim): Assertion | undefined {
  const textOf = (operand: Operand): string => operand.map((each) => source.textOf(each)).join(' ');
  let relation = name.toLowerCase();
  let [actual = [], expected = []] = operands;
  let negations = relation.match(NEGATIONS)?.length ?? 0;
  if (
    ALWAYS_TRUE.test(textOf(actual)) ||
    (node.parent?.type === 'list' && ALWAYS_TRUE.test(source.textOf(node.parent)))
  )
    return undefined;

  if (TRUTH.test(relation)) {
    const parts = opened(actual);
    const at = parts.findIndex((part) => !part.isNamed && OPERATOR.test(part.type));
    const isNegated = /^(?:!|not)$/.test(parts[0]?.type ?? '') && at < 0;
    relation = parts[at]?.type ?? 'true';
    [actual, expected] = at < 0 ? [isNegated ? parts.slice(1) : actual, []] : [parts.slice(0, at), parts.slice(at + 1)];
    negations += Number(isNegated) + (relation.match(NEGATIONS)?.length ?? 0);
  } else if (!EQUALS.test(relation)) {
    relation = relation.replace(/^.*\.|assert_?|not/g, '');
    // An error's class comes first, and the subject is a block.
    expected = operands.slice(/^(?:raises|warns|throws$)/.test(relation) && source.language !== 'js' ? 0 : 1).flat();
  }
  if (EQUALS.test(relation)) {
    const isExpectedFirst =
      /^(?:java|go)$/.test(source.language ?? '') && /^(?:\w+\.)?(?:assert(?!That)|require)/.test(name);
    if (LITERAL.test(textOf(actual)) || (isExpectedFirst && !LITERAL.test(textOf(expected))))
      [actual, expected] = [expected, actual];
    if (textOf(actual) === textOf(expected)) return undefined;
    // Comparing with a flag is the same as asking for the truth of the subject.
    const flag = /^(?:Boolean\.)?(?:(true)|false|null|undefined|nil|none)$/i.exec(textOf(expected));
    if (flag && !flag[1]) negations += 1;
    [relation, expected] = flag ? ['true', []] : ['=', expected];
  }
  const subject = textOf(actual).replace(/\s+/g, '');
  // `assert False` marks a place that must not be reached.
  if (relation === 'true' && LITERAL.test(subject) && /^(?:false|0)$/i.test(subject) === (negations % 2 === 1))
    return undefined;
  const { startIndex, endIndex } = node;
  return { startIndex, endIndex, subject, actual, expected, relation: negations % 2 ? `!${relation}` : relation };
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
    return (claim && !isSwallowed(source, node) && normalized(source, claim)) || [];
  });
}
