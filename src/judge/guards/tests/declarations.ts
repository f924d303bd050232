import type { Node } from 'web-tree-sitter';
import { type Definition, FUNCTIONS, functionAround, functionsIn } from '../source/definitions.ts';
import { ancestorsOf, field, itemsOf, type Source, type Span, types } from '../source/source.ts';

/** A test in a file. Its span includes its decorators or attributes. */
export interface Declaration extends Span {
  name: string;
  node: Node;
  body: Span;
}

const JS_TEST =
  /^(?:(?:t|Deno)\.test|[xf]?(?:it|test|specify))(?:\s*\.(?:skip|only|todo|fails|failing|fixme|concurrent|sequential|serial|each|for|skipIf|runIf)\b(?:[(`][\s\S]*[)`])?)*$/;
const MARKS_A_TEST =
  /#\[(?:\w+::)*(?:rs|wasm_bindgen_)?test(?:_case)?\b|@(?:[\w.]+\.|Parameterized|Repeated)?Test(?:Factory)?\b/;

function javaScriptTest(source: Source, node: Node): Declaration | [] {
  // `test.each(cases)(name, body)` is two calls, and the outer one is the test.
  if (!JS_TEST.test(source.textOf(field(node, 'function'))) || /^(?:call|member)_/.test(node.parent?.type ?? ''))
    return [];
  const [title, ...rest] = itemsOf(field(node, 'arguments'));
  if (!title || (rest.length === 0 && !title.type.endsWith('string') && !FUNCTIONS.includes(title.type))) return [];
  const { startIndex, endIndex } = node;
  const name = source.textOf(title).replace(/^["'`]|["'`]$/g, '');
  return { name, node, startIndex, endIndex, body: { startIndex: rest[0]?.startIndex ?? title.startIndex, endIndex } };
}

/** Python wraps a function in its decorators. Rust's attributes are the nodes before it. */
function startOf(node: Node): number {
  if (node.parent?.type === 'decorated_definition') return node.parent.startIndex;
  const previous = node.previousNamedSibling;
  return previous && /^(?:attribute_item|line_comment)$/.test(previous.type) ? startOf(previous) : node.startIndex;
}

function isTest({ source, name, node }: Definition, head: string): boolean {
  const { language } = source;
  if (language === 'go') return /^(?:Test|Fuzz|Example)(?![a-z]|Main$)/.test(name);
  if (language === 'rust') return MARKS_A_TEST.test(head);
  if (language === 'java') return MARKS_A_TEST.test(head) || /^public void test/.test(head);
  // pytest collects from a class only if it is named Test..., or may be a TestCase.
  const isUncollected = (outer: Node): boolean =>
    outer.type === 'class_definition' && /^class (?!Test)\w+(?:\((?:object)?\))?:/.test(source.textOf(outer));
  return (
    name.startsWith('test') &&
    !functionAround(node) &&
    !/@(?:\w+\.)?fixture\b/.test(head) &&
    !ancestorsOf(node).some(isUncollected)
  );
}

export function declarationsIn(source: Source): Declaration[] {
  if (source.language === 'js') return source.all(['call_expression']).flatMap((node) => javaScriptTest(source, node));
  return functionsIn(source).flatMap((definition) => {
    const { name, node } = definition;
    const [body, startIndex] = [field(node, 'body'), startOf(node)];
    const head = source.uncommented.slice(startIndex, body?.startIndex);
    const title = /^@test\s+["']?(.*?)["']?\s*$/.exec(head)?.[1];
    if (!body || !(title || isTest(definition, head))) return [];
    return { name: title ?? name, node, startIndex, endIndex: node.endIndex, body };
  });
}

const LISTS = types('array list tuple literal_value element_value_array_initializer array_expression');
/** What comes just before a table of cases. */
const BEFORE_A_TABLE =
  /(?:\.(?:each|for)\(|\bparametrize\(\s*(?:["'] *["']|[([][\s"',]*[)\]])\s*,|valid\s*:|Source\((?:\w+\s*=)?|(?:cases|tests|table)\s*:?=(?:\s*(?:\[\]|map\[string\])\w+)?)\s*$/i;

/** The rows of the tables of cases that are written out in a file. */
export function casesIn(source: Source): Node[] {
  const isTable = ({ startIndex, previousSibling: type }: Node): boolean =>
    /^(?:\[\]|map\[string\])struct\b/.test(source.textOf(type)) ||
    BEFORE_A_TABLE.test(source.code.slice(Math.max(0, startIndex - 200), startIndex));
  return source.all(LISTS).filter(isTable).flatMap(itemsOf);
}
